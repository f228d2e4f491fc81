// Package lists selects from slices without changing them, which package slices does not.
package lists

import "slices"

// Where returns the items for which wanted holds.
func Where[S ~[]E, E any](items S, wanted func(E) bool) S {
	return Except(items, func(item E) bool { return !wanted(item) })
}

// Except returns the items for which unwanted does not hold.
func Except[S ~[]E, E any](items S, unwanted func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), unwanted)
}
