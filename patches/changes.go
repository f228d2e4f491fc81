package patches

import (
	"slices"

	"nvshim/toolchains"
)

// Changes words the results that a user should hear of.
func Changes(results []Result, facts Facts) []toolchains.Change {
	var changes []toolchains.Change
	for _, result := range results {
		kind := result.Kind
		switch result.Outcome {
		case Applied:
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: "patched a private copy: " + kind.Title, Routine: !kind.IsNotable(facts)})
		case Mismatch:
			text := "a patch was left out, because " + result.Detail
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: text, Warning: true, Routine: !kind.IsNotable(facts)})
		}
	}
	return changes
}

// IsNotable reports whether the kind's edits make a difference as soon as they
// apply. Text that a retry switches on does nothing until then.
func (k *Kind) IsNotable(facts Facts) bool {
	return len(k.Retries) == 0 && (k.Notable == nil || slices.ContainsFunc(*k.Notable, func(c Condition) bool { return c.Holds(facts) }))
}
