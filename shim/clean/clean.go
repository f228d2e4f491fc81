// Package clean removes from the store what no build needs.
package clean

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/journal"
	"nvshim/shim/ledger"
	"nvshim/shim/sources"
	"nvshim/shim/view"
	"nvshim/toolchains/install"
	"nvshim/toolchains/store"
)

// Report says what happened to the views.
type Report struct {
	Removed []string `json:"removed"`
	Kept    []string `json:"kept"`
	Bytes   int64    `json:"bytes_freed"`
}

// Run removes the views that nothing refers to, or with all those that no running build uses.
func Run(s store.Store, all bool) (Report, error) {
	report := Report{Removed: []string{}, Kept: []string{}}
	views, err := s.ForCompilers()
	if err != nil {
		return report, err
	}
	referred := ledger.ViewsInUse(s)
	busy := false
	for _, path := range folders(views.Path(view.ParentName)) {
		dir := view.Dir(path)
		_, toolkitErr := os.Stat(dir.Tool("nvcc"))
		if !all && toolkitErr == nil && (dir.Pinned() || slices.Contains(referred, dir.Name())) {
			report.Kept, busy = append(report.Kept, path), busy || inUse(path)
			continue
		}
		size := store.SizeOf(path) - store.SizeOf(dir.HostBin()) // the host stand-ins are hard links to nvcc's
		removed, err := removeIfIdle(path)
		switch {
		case err != nil:
			return report, err
		case removed:
			view.Unpin(dir)
			report.Removed, report.Bytes = append(report.Removed, path), report.Bytes+size
		default:
			report.Kept, busy = append(report.Kept, path), true
		}
	}
	for _, path := range folders(s.Path(journal.ParentName)) {
		if removed, _ := removeIfIdle(path); removed {
			_ = os.Remove(store.InUse(path) + store.LockSuffix)
			_ = os.Remove(path + store.LockSuffix)
		}
	}
	install.Sweep(s)
	if busy {
		return report, nil
	}
	for _, path := range folders(views.Path(sources.ParentName)) {
		if _, err := removeIfIdle(path); err != nil {
			return report, err
		}
	}
	return report, s.Forget()
}

// folders lists what is in parent or was being made there.
func folders(parent string) []string {
	entries, _ := os.ReadDir(parent)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(parent, strings.TrimSuffix(entry.Name(), store.PartialSuffix)))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func inUse(path string) bool {
	unlock, idle := store.TryLock(store.InUse(path))
	if idle {
		unlock()
	}
	return !idle
}

func removeIfIdle(path string) (bool, error) {
	for _, lock := range []string{store.InUse(path), path} {
		unlock, idle := store.TryLock(lock)
		if !idle {
			return false, nil
		}
		defer unlock()
	}
	return true, store.RemoveDir(path)
}
