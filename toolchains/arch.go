package toolchains

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Arch is a GPU's compute capability, or a target that code is compiled for.
type Arch struct {
	Number int    // 75 for sm_75
	Suffix string // "a": this GPU only; "f": its family
}

// ParseArch reads "7.5", "75", "sm_75", "compute_90a" and the like.
func ParseArch(text string) (Arch, error) {
	rest := strings.ToLower(text)
	for _, prefix := range []string{"sm_", "sm", "compute_", "lto_"} {
		rest = strings.TrimPrefix(rest, prefix)
	}
	digits := strings.TrimRight(rest, "af")
	suffix := rest[len(digits):]
	if major, minor, dotted := strings.Cut(digits, "."); dotted && len(minor) == 1 {
		digits = major + minor
	}
	n, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || n < 10 || n > 999 || len(suffix) > 1 {
		return Arch{}, fmt.Errorf("%q is not a compute capability such as 7.5, 75 or sm_75", text)
	}
	return Arch{int(n), suffix}, nil
}

// ParseGPUs reads a list of GPUs separated by commas, semicolons or spaces, or
// "none". The result is sorted and has no repeats.
func ParseGPUs(text string) ([]Arch, error) {
	if strings.EqualFold(strings.TrimSpace(text), "none") {
		return nil, nil
	}
	var gpus []Arch
	for _, word := range SplitList(text) {
		gpu, err := ParseArch(strings.TrimSuffix(word, "+PTX"))
		if err != nil {
			return nil, err
		}
		if _, known := FirstRelease(gpu.Base()); !known && gpu.Number <= newestKnownArch {
			return nil, fmt.Errorf("no GPU has compute capability %s", gpu.Dotted())
		}
		gpus = append(gpus, gpu.Base())
	}
	return SortArchs(gpus), nil
}

// SplitList splits at commas, semicolons and white space.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; \t\r\n", r) })
}

// SortArchs returns archs from oldest to newest, without repeats.
func SortArchs(archs []Arch) []Arch {
	return slices.Compact(slices.SortedFunc(slices.Values(archs), Arch.Compare))
}

// JoinArchs spells each architecture with spell and joins the results.
func JoinArchs(archs []Arch, spell func(Arch) string, separator string) string {
	words := make([]string, len(archs))
	for i, arch := range archs {
		words[i] = spell(arch)
	}
	return strings.Join(words, separator)
}

// ListArchs words architectures for a message.
func ListArchs(archs []Arch) string { return JoinArchs(archs, Arch.String, ", ") }

// Compare orders architectures by age.
func (a Arch) Compare(b Arch) int {
	return cmp.Or(cmp.Compare(a.Number, b.Number), cmp.Compare(a.Suffix, b.Suffix))
}

// Base drops the suffix.
func (a Arch) Base() Arch { return Arch{Number: a.Number} }

// Version returns the compute capability as a version: 7.5.
func (a Arch) Version() Version { return V(a.Number/10, a.Number%10) }

// Digits returns "90a".
func (a Arch) Digits() string { return strconv.Itoa(a.Number) + a.Suffix }

// Dotted returns "9.0a".
func (a Arch) Dotted() string { return a.Version().String() + a.Suffix }

// Virtual returns "compute_90a".
func (a Arch) Virtual() string { return "compute_" + a.Digits() }

// String returns "sm_90a".
func (a Arch) String() string { return "sm_" + a.Digits() }

// MarshalText implements encoding.TextMarshaler.
func (a Arch) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Arch) UnmarshalText(text []byte) (err error) {
	*a, err = ParseArch(string(text))
	return err
}

// MachineCodeRunsOn reports whether gpu runs machine code built for a.
func (a Arch) MachineCodeRunsOn(gpu Arch) bool {
	if a.Suffix == "a" || slices.Contains(tegraArchs, gpu.Number) {
		return a.Number == gpu.Number
	}
	return a.Number/10 == gpu.Number/10 && a.Number <= gpu.Number
}

// PTXRunsOn reports whether a new enough driver compiles PTX built for a on gpu.
func (a Arch) PTXRunsOn(gpu Arch) bool {
	if a.Suffix != "" {
		return a.MachineCodeRunsOn(gpu)
	}
	return a.Number <= gpu.Number
}
