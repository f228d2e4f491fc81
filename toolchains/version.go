// Package toolchains describes CUDA toolkits, host compilers and GPUs, and
// chooses among them. It is pure: the packages below it touch the machine.
package toolchains

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Version is a release number. The zero value means unknown.
type Version struct{ Major, Minor, Patch int }

// V returns the version major.minor.
func V(major, minor int) Version { return Version{Major: major, Minor: minor} }

// ParseVersion reads "12", "12.4" or "12.4.131".
func ParseVersion(text string) (Version, error) {
	var numbers [3]int
	for i, part := range strings.Split(text, ".") {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil || i >= len(numbers) {
			return Version{}, fmt.Errorf("%q is not a version such as 12.4", text)
		}
		numbers[i] = int(n)
	}
	return Version{numbers[0], numbers[1], numbers[2]}, nil
}

// IsZero reports whether the version is unknown.
func (v Version) IsZero() bool { return v == Version{} }

// Release drops the patch number.
func (v Version) Release() Version { return V(v.Major, v.Minor) }

// Compare orders versions as cmp.Compare orders numbers.
func (v Version) Compare(w Version) int {
	return cmp.Or(cmp.Compare(v.Major, w.Major), cmp.Compare(v.Minor, w.Minor), cmp.Compare(v.Patch, w.Patch))
}

// Less reports whether v is older than w.
func (v Version) Less(w Version) bool { return v.Compare(w) < 0 }

func (v Version) String() string {
	text := strconv.Itoa(v.Major) + "." + strconv.Itoa(v.Minor)
	if v.Patch != 0 {
		text += "." + strconv.Itoa(v.Patch)
	}
	return text
}

// MarshalText implements encoding.TextMarshaler.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}
