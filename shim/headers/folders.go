package headers

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// folder is one place to look for headers. Its path has no links.
type folder struct {
	path string
	own  bool
}

// distinct returns the folders that exist, each once, with their links followed.
func distinct(folders []folder) []folder {
	var kept []folder
	seen := map[string]bool{}
	for _, f := range folders {
		if f.path = realPath(f.path); f.path != "" && !seen[f.path] {
			seen[f.path], kept = true, append(kept, f)
		}
	}
	return kept
}

// realPath returns "" for a path that leads nowhere. An empty path is the working folder.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		cwd, _ := os.Getwd()
		path = below(cwd, path)
	}
	target, _ := filepath.EvalSymlinks(path)
	return target
}

// below does not clean, since ".." after a link does not lead back.
func below(dir, name string) string { return dir + string(filepath.Separator) + name }

// headersIn returns the names of a folder's headers and of its folders, sorted.
func headersIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if name := entry.Name(); name[0] != '.' && (!entry.Type().IsRegular() || hasHeaderExtension(name) || path.Ext(name) == "") {
			names = append(names, name)
		}
	}
	return names
}

// sharedNames returns the names that stand below one of the build's own folders
// and below another. It enters only the folders that two of them share.
func sharedNames(folders []folder, prefix string, entered map[string]bool) (shared []string) {
	if len(folders) < 2 || !slices.ContainsFunc(folders, func(f folder) bool { return f.own }) {
		return nil
	}
	// Links can lead back to the same folders.
	paths := ""
	for _, f := range folders {
		paths += f.path + "\x00"
	}
	if entered[paths] {
		return nil
	}
	entered[paths] = true
	holders, spelling := map[string][]folder{}, map[string]string{}
	for _, f := range folders {
		for _, name := range headersIn(f.path) {
			// Some file systems ignore case.
			key := strings.ToLower(name)
			holders[key] = append(holders[key], folder{below(f.path, name), f.own})
			if f.own {
				spelling[key] = name
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(spelling)) {
		if name := prefix + spelling[key]; len(holders[key]) > 1 {
			shared = append(append(shared, name), sharedNames(distinct(holders[key]), name+"/", entered)...)
		}
	}
	return shared
}
