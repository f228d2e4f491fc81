package store

import (
	"os"
	"slices"
	"time"
)

// Stamp is what stat said of a path. That a path is absent is recorded too.
type Stamp struct {
	Path     string
	Size     int64
	Modified int64
	Until    int64 // see ExpireIn
}

// Stamps vouches for a fact that was learned from some files.
type Stamps []Stamp

// StampOf follows links, so it notices one that was pointed elsewhere.
func StampOf(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{Path: path, Size: -1}
	}
	return Stamp{Path: path, Size: info.Size(), Modified: changeTime(info)}
}

// Watch adds the present state of paths. Call it before reading them.
func (s *Stamps) Watch(paths ...string) {
	for _, path := range paths {
		if !slices.ContainsFunc(*s, func(old Stamp) bool { return old.Path == path }) {
			*s = append(*s, StampOf(path))
		}
	}
}

// ExpireIn limits how long the stamps stay fresh, for a fact that may mend itself.
func (s *Stamps) ExpireIn(life time.Duration) {
	*s = append(*s, Stamp{Until: time.Now().Add(life).Unix()})
}

// Fresh reports whether every path is as it was.
func (s Stamps) Fresh() bool {
	return !slices.ContainsFunc(s, func(old Stamp) bool {
		if old.Until != 0 {
			return old.Until < time.Now().Unix()
		}
		return StampOf(old.Path) != old
	})
}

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
