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
