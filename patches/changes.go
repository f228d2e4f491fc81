package patches

import "nvshim/toolchains"

// Changes words the results that a user should hear of.
func Changes(results []Result, facts Facts) []toolchains.Change {
	var changes []toolchains.Change
	for _, result := range results {
		kind := result.Kind
		switch result.Outcome {
		case Applied:
			// The text that a retry switches on does nothing until then.
			dormant := len(kind.Retries) > 0 || kind.Notable != nil && !kind.Notable.Holds(facts)
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: "patched a private copy: " + kind.Title, Routine: dormant})
		case Mismatch:
			changes = append(changes, toolchains.Change{ID: kind.ID, Text: "a patch was left out, because " + result.Detail, Warning: true})
		}
	}
	return changes
}
