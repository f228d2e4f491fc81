package probe

import (
	"os"
	"path/filepath"
)

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Exists reports whether the joined path leads anywhere.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// children returns dir's entries whose names match a glob. Unlike in
// filepath.Glob, dir itself stays text.
func children(dir, glob string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(glob, entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// search is children for a folder that nobody named: it notes the folder as
// seen, and leaves out what another user could have put there.
func (p *Prober) search(dir, glob string) []string {
	p.Seen.Watch(dir)
	var paths []string
	for _, path := range children(dir, glob) {
		if trusted(path) {
			paths = append(paths, path)
		}
	}
	return paths
}
