package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// Expire marks out of date what other views made in the folders that a command,
// started in the working folder, may build in. It returns those folders.
func Expire(s store.Store, viewName string, env environ.Env, command []string) []string {
	places, target := Places(command), namedTarget(env, wordsOf(command))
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

// wordsOf adds the words of any script, as in sh -c "cmake --build DIR".
func wordsOf(command []string) []string {
	return append(strings.Fields(strings.Join(command, " ")), command...)
}

// Places returns the working folder, and then each folder that a command names.
func Places(command []string) []string {
	cwd, _ := os.Getwd()
	places := []string{cwd}
	for _, word := range wordsOf(command) {
		word = word[strings.LastIndex(word, "=")+1:]
		word = strings.Trim(strings.TrimPrefix(strings.TrimPrefix(word, "-C"), "-B"), `"';`)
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
	return slices.ContainsFunc(names, func(name string) bool { return probe.Exists(dir, name) })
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
