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

// Range is a set of versions, such as ">=12.0 <12.2" or "12". A bound is
// compared only as far as it is written, so "<=12" includes 12.9. The empty
// range holds everything; any other excludes the unknown version.
type Range string

// Validate reports a malformed bound.
func (r Range) Validate() error {
	_, err := r.match(Version{})
	return err
}

// Contains reports whether v meets every bound.
func (r Range) Contains(v Version) bool {
	ok, err := r.match(v)
	return ok && err == nil
}

func (r Range) match(v Version) (bool, error) {
	ok := true
	for bound := range strings.FieldsSeq(string(r)) {
		number := strings.TrimLeft(bound, "<>=")
		limit, err := ParseVersion(number)
		if err != nil {
			return false, err
		}
		order := [...]Version{{Major: v.Major}, v.Release(), v}[strings.Count(number, ".")].Compare(limit)
		operator := strings.TrimSuffix(bound, number)
		holds, known := map[string]bool{
			"": order == 0, "=": order == 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0,
		}[operator]
		if !known {
			return false, fmt.Errorf("%q is not a bound such as >=12.0", bound)
		}
		ok = ok && holds && !v.IsZero()
	}
	return ok, nil
}
