package store

import (
	"os"
)

const factsName = "facts"

// Forget removes all that Remember has stored.
func (s Store) Forget() error { return os.RemoveAll(s.Path(factsName)) }

// Remember returns the fact stored under key while the files that learn
// watched are unchanged. Otherwise it learns the fact again. Errors are not kept.
func Remember[T any](s Store, key []string, learn func(*Stamps) (T, error)) (T, error) {
	type record struct {
		Stamps Stamps
		Fact   T
	}
	// Another build of nvshim may learn differently.
	self, _ := os.Executable()
	program := StampOf(self)
	program.Path = ""
	path := s.Path(factsName, Key(append([]string{string(Flatten(program))}, key...)...))

	var old, learned record
	if data, err := os.ReadFile(path); err == nil && Unflatten(data, &old) == nil && old.Stamps.Fresh() {
		return old.Fact, nil
	}
	var err error
	if learned.Fact, err = learn(&learned.Stamps); err != nil {
		return learned.Fact, err
	}
	_ = WriteFile(path, Flatten(learned)) // a fact that cannot be kept is learned again
	return learned.Fact, nil
}
