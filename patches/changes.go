package patches

import (
	"slices"
	"strings"

	"nvshim/toolchains"
)

// Changes words the results that a user should hear of.
func Changes(results []Result, facts Facts) []toolchains.Change {
	var changes []toolchains.Change
	var dormant []string
	for _, result := range results {
		kind := result.Kind
		switch {
		case result.Outcome == Applied && len(kind.Retries) > 0:
			dormant = append(dormant, kind.ID)
		case result.Outcome == Applied:
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: "patched a private copy: " + kind.Title, Routine: !kind.IsNotable(facts)})
		case result.Outcome == Mismatch:
			text := "a patch was left out, because " + result.Detail
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: text, Warning: true, Routine: !kind.IsNotable(facts)})
		}
	}
	if dormant != nil {
		text := "holds repairs that stay off until a compile fails: " + strings.Join(dormant, ", ")
		changes = append(changes, toolchains.Change{ID: toolchains.ViewID, Text: text, Routine: true})
	}
	return changes
}

// IsNotable reports whether the kind's edits make a difference as soon as they
// apply. Text that a retry switches on does nothing until then.
func (k *Kind) IsNotable(facts Facts) bool {
	return len(k.Retries) == 0 && (k.Notable == nil || slices.ContainsFunc(*k.Notable, func(c Condition) bool { return c.Holds(facts) }))
}
