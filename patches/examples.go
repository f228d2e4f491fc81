package patches

import (
	"fmt"
	"strings"
)

// CheckExamples reports the first example that the patch does not reproduce.
func (k *Kind) CheckExamples() error {
	for _, example := range k.Examples {
		changed, results, err := Apply(Catalogue{k}, example.Facts, TreeOf(map[string]string{example.Path: example.Before}))
		if err != nil {
			return err
		}
		got, ok := changed[example.Path]
		if !ok {
			got = example.Before
		}
		// What is prepended or appended stands in the patch already.
		if results[0].Outcome == Mismatch || !strings.Contains(got, example.After) {
			return fmt.Errorf("example for %s: %s %s; the result is:\n%s", example.Path, results[0].Outcome, results[0].Detail, got)
		}
	}
	return nil
}
