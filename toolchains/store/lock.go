package store

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// LockSuffix ends the name of the file that stands for a path's lock. The
// system releases a lock when its holder dies.
const LockSuffix = ".lock"

func acquire(path string, take func(*flock.Flock) error) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return func() {}, err
	}
	lock := flock.New(path + LockSuffix)
	return func() { _ = lock.Unlock() }, take(lock)
}

// Lock waits until no other process holds path's lock.
func Lock(path string) (unlock func(), err error) { return acquire(path, (*flock.Flock).Lock) }

// Share takes path's lock along with others who share it.
func Share(path string) (unlock func(), err error) { return acquire(path, (*flock.Flock).RLock) }

// TryLock takes path's lock only if nobody holds it.
func TryLock(path string) (unlock func(), ok bool) {
	unlock, _ = acquire(path, func(lock *flock.Flock) (err error) {
		ok, err = lock.TryLock()
		return err
	})
	return unlock, ok
}

// InUse returns the path whose lock the users of dir share. Whoever would remove
// dir must get that lock alone.
func InUse(dir string) string { return dir + ".use" }
