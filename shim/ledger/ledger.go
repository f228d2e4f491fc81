// Package ledger remembers which view made the objects in a cargo, CMake,
// make or ninja folder. Those tools cannot see that a plan has changed, so nvshim marks
// such objects out of date before the next build.
package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nvshim/toolchains/environ"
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
	if env.Get("MAKELEVEL") != "" || store.StampOf("build.ninja").Size >= 0 {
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

// Expire marks out of date what other views made in the folders that a command,
// started in the working folder, may build in. It returns those folders.
func Expire(s store.Store, viewName string, env environ.Env, command []string) []string {
	// The words of a script count too, as in sh -c "cmake --build DIR".
	words := append(strings.Fields(strings.Join(command, " ")), command...)
	places, target := placesIn(words), namedTarget(env, words)
	targets := []string{target}
	if target == "" {
		targets = usualTargets(places)
	}
	concerns := func(b book) bool {
		first := b.entries[0]
		if first.Cargo && (target != "" || slices.ContainsFunc(targets, first.liesIn)) {
			return slices.ContainsFunc(targets, first.liesIn)
		}
		return slices.ContainsFunc(places[1:], first.liesIn) || within(places[0], first.Folder) || isProject(places[0]) && first.liesIn(places[0]) ||
			slices.ContainsFunc(b.entries, func(e entry) bool { return e.Origin == places[0] })
	}
	var folders []string
	for _, b := range books(s, func(other string) bool { return other != viewName }) {
		if !concerns(b) {
			continue
		}
		for _, e := range b.entries {
			e.expire()
		}
		_ = os.Remove(b.path)
		folders = append(folders, b.entries[0].Folder)
	}
	for _, target := range targets {
		folders = append(folders, expirePlainBuilds(target)...)
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// placesIn returns the working folder, and then each folder that words name.
func placesIn(words []string) []string {
	cwd, _ := os.Getwd()
	places := []string{cwd}
	for _, word := range words {
		word = strings.Trim(strings.TrimPrefix(word[strings.LastIndex(word, "=")+1:], "-C"), `"';`)
		path, _ := filepath.Abs(strings.TrimSuffix(word, "Cargo.toml"))
		// A folder above the working one, such as CMake's "..", holds sources and other builds.
		if info, err := os.Stat(path); err == nil && info.IsDir() && !within(cwd, path) && !slices.Contains(places, path) {
			places = append(places, path)
		}
	}
	return places
}

// isProject tells a project's folder from one, such as the home folder, that merely holds builds.
func isProject(dir string) bool {
	names := []string{"CMakeLists.txt", "Makefile", "meson.build", "setup.py", "pyproject.toml", "Cargo.toml"}
	return slices.ContainsFunc(names, func(name string) bool { return store.StampOf(filepath.Join(dir, name)).Size >= 0 })
}

func (e entry) liesIn(dir string) bool { return within(e.Folder, dir) }

func (e entry) expire() {
	if !e.Cargo {
		_ = os.Chtimes(e.Output, time.Time{}, time.Unix(2, 0))
		return
	}
	// Kernel builders skip an output that exists, and cargo a build script whose record does.
	_ = os.Remove(e.Output)
	_ = os.Remove(filepath.Join(e.Folder, "..", "output"))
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
