// Package ledger remembers which view made the objects in a cargo, CMake,
// make or ninja folder. Those tools cannot see that a plan has changed, so nvshim marks
// such objects out of date before the next build.
package ledger

import (
	"os"
	"path/filepath"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// OriginVariable holds the folder in which `nvshim run` was started.
const OriginVariable = "NVSHIM_ORIGIN"

const parentName = "builds"

// entry is a line of a ledger. A ledger's name is its folder's key, "@" and the view's name.
type entry struct {
	Folder string
	Origin string `json:",omitempty"`
	Cargo  bool   `json:",omitempty"`
	Output string
}

// Record notes outputs of a compile, if they lie in a build tool's own folder.
func Record(s store.Store, env environ.Env, viewName string, outputs []string) {
	for _, output := range outputs {
		record := entry{Origin: env.Get(OriginVariable)}
		record.Output, _ = filepath.Abs(output)
		if record.Folder, record.Cargo = folderOf(env, record.Output); record.Folder == "" {
			continue
		}
		if record.Cargo {
			mark(record.Folder)
		}
		path := s.Path(parentName, store.Key(record.Folder)+"@"+viewName)
		if store.Append(path, record) != nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
			_ = store.Append(path, record)
		}
	}
}

func folderOf(env environ.Env, output string) (folder string, cargo bool) {
	if out := env.Get("OUT_DIR"); out != "" && env.Get("CARGO_PKG_NAME") != "" && within(output, out) {
		return out, true
	}
	slashed := filepath.ToSlash(output)
	if strings.Contains(slashed, "/CMakeScratch/") || strings.Contains(slashed, "/CMakeTmp/") {
		return "", false
	}
	if at := strings.Index(slashed, "/CMakeFiles/"); at >= 0 {
		return output[:at], false
	}
	if env.Get("MAKELEVEL") != "" || probe.Exists("build.ninja") {
		folder, _ = os.Getwd()
	}
	return folder, false
}

func within(path, dir string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

type book struct {
	path, viewName string
	entries        []entry
}

// books returns the ledgers whose view is wanted, and forgets those whose folder has gone.
func books(s store.Store, wanted func(viewName string) bool) []book {
	files, _ := os.ReadDir(s.Path(parentName))
	var found []book
	for _, file := range files {
		_, viewName, _ := strings.Cut(file.Name(), "@")
		if !wanted(viewName) {
			continue
		}
		b := book{s.Path(parentName, file.Name()), viewName, nil}
		if b.entries = store.Entries[entry](b.path); len(b.entries) == 0 {
			continue
		}
		if _, err := os.Stat(b.entries[0].Folder); os.IsNotExist(err) {
			_ = os.Remove(b.path)
			continue
		}
		found = append(found, b)
	}
	return found
}

// ViewsInUse returns the names of the views that a CMake, make or ninja folder still refers to.
func ViewsInUse(s store.Store) []string {
	var names []string
	for _, b := range books(s, func(string) bool { return true }) {
		if !b.entries[0].Cargo {
			names = append(names, b.viewName)
		}
	}
	return names
}
