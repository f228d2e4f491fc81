// Package sources patches a project's own files, in a copy.
package sources

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/patches"
	"nvshim/shim/headers"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/lists"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
	"nvshim/toolchains/textfile"
)

// ParentName is the store's folder of copies.
const ParentName = "sources"

const (
	maxLevelsUp   = 3
	maxFiles      = 20000
	maxMarkerSize = 16 << 20
)

var sourceExtensions = append([]string{".cu", ".c", ".cc", ".cpp", ".cxx"}, headers.Extensions...)

// Copy is a patched copy of a project's folder.
type Copy struct {
	Root    string
	Dir     string // empty when no patch applied
	Changes []toolchains.Change
}

// RootOf returns the nearest folder at or above source that holds one of the markers.
func RootOf(source string, markers []string) (string, bool) {
	dir, err := filepath.Abs(filepath.Dir(source))
	for level := 0; err == nil && level <= maxLevelsUp; level, dir = level+1, filepath.Dir(dir) {
		for _, marker := range markers {
			if _, err := os.Stat(filepath.Join(dir, marker)); err == nil {
				return dir, true
			}
		}
	}
	return "", false
}

// Patch returns the copy of root for a compile. The name of the view stands for
// the catalogue, which is loaded only if the answer is not known.
func Patch(s store.Store, dir view.Dir, root string, facts patches.Facts, load func() (patches.Catalogue, error)) (Copy, error) {
	return store.Remember(s, []string{"sources", dir.Name(), root, string(store.Flatten(facts))}, func(seen *store.Stamps) (Copy, error) {
		catalogue, err := load()
		if err != nil {
			return Copy{}, err
		}
		result := Copy{Root: root}
		kinds := lists.Where(catalogue, func(kind *patches.Kind) bool { return recognises(kind, root, facts, seen) })
		if len(kinds) == 0 {
			return result, nil
		}
		files, err := list(root, seen)
		if err != nil {
			return result, err
		}
		changed, results, err := patches.Apply(kinds, facts, files.Tree())
		if result.Changes = patches.Changes(results, facts); err != nil || len(changed) == 0 {
			return result, err
		}
		digest, err := files.Digest(s)
		if err != nil {
			return result, err
		}
		// Copies lie beside the views, where the compiler can be handed their paths.
		result.Dir = dir.Path("..", "..", ParentName, store.Key(digest, string(store.Flatten(changed))))
		names := slices.AppendSeq(files.Names(), maps.Keys(changed))
		intact := func() bool {
			return !slices.ContainsFunc(names, func(name string) bool { return !probe.Exists(result.Dir, name) })
		}
		err = store.MakeDir(result.Dir, intact, func(aside string) error { return files.CopyTo(aside, changed) })
		for _, name := range names {
			*seen = append(*seen, store.StampOf(filepath.Join(result.Dir, name)))
		}
		return result, err
	})
}

func recognises(kind *patches.Kind, root string, facts patches.Facts, seen *store.Stamps) bool {
	if kind.Project == nil || !kind.When.Holds(facts) {
		return false
	}
	marker := filepath.Join(root, kind.Project.Marker)
	seen.Watch(marker)
	text, err := textfile.Read(marker, maxMarkerSize)
	return err == nil && patches.Contains(text, kind.Project.Contains)
}

func list(root string, seen *store.Stamps) (view.Files, error) {
	files := view.Files{}
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(root, name)
		switch {
		case err != nil:
			return err
		case len(files) > maxFiles:
			return fmt.Errorf("cannot patch %s: it has more source files than the limit of %d", root, maxFiles)
		case entry.IsDir() && name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir():
			*seen = append(*seen, store.StampOf(path))
		case slices.Contains(sourceExtensions, filepath.Ext(name)):
			*seen = append(*seen, store.StampOf(path))
			files[name] = path
		}
		return nil
	})
	return files, err
}

// Counterpart returns the path in the copy that stands for path, if there is one.
func (c Copy) Counterpart(path string) (string, bool) {
	absolute, _ := filepath.Abs(path)
	relative, err := filepath.Rel(c.Root, absolute)
	if c.Dir == "" || err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	counterpart := filepath.Join(c.Dir, relative)
	_, err = os.Stat(counterpart)
	return counterpart, err == nil
}
