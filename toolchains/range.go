package toolchains

import (
	"fmt"
	"strings"
)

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
