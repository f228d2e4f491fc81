// Package environ holds a process's environment as a value.
package environ

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Windows is whether the program runs on Windows.
const Windows = runtime.GOOS == "windows"

// Env is a list of NAME=value. Its methods leave the receiver unchanged.
type Env []string

func defines(entry, name string) bool {
	if len(entry) <= len(name) || entry[len(name)] != '=' {
		return false
	}
	return entry[:len(name)] == name || Windows && strings.EqualFold(entry[:len(name)], name)
}

// Lookup returns a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, entry := range e {
		if defines(entry, name) {
			return entry[len(name)+1:], true
		}
	}
	return "", false
}

// Get returns a variable's value, or "" if it is not set.
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// Without returns the environment less the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return defines(entry, name) })
	})
}

// With returns the environment with one variable set. An empty value unsets it.
func (e Env) With(name, value string) Env {
	if value == "" {
		return e.Without(name)
	}
	return append(e.Without(name), name+"="+value)
}

// Only returns those of the named variables that are set, in that order.
func (e Env) Only(names ...string) Env {
	var kept Env
	for _, name := range names {
		if value, set := e.Lookup(name); set {
			kept = append(kept, name+"="+value)
		}
	}
	return kept
}

// List splits a variable such as PATH.
func (e Env) List(name string) []string { return filepath.SplitList(e.Get(name)) }

// JoinList is the inverse of List.
func JoinList(entries []string) string { return strings.Join(entries, string(os.PathListSeparator)) }

// Exe returns the file name of the program called name.
func Exe(name string) string {
	if Windows && !strings.EqualFold(filepath.Ext(name), ".exe") {
		return name + ".exe"
	}
	return name
}

// ProgramName returns what a program is called, given its path.
func ProgramName(path string) string {
	name := filepath.Base(path)
	if Windows {
		name = strings.ToLower(name)
	}
	return strings.TrimSuffix(name, ".exe")
}

// IsProgram reports whether path is a file that can be run.
func IsProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (Windows || info.Mode()&0o111 != 0)
}

// Find returns the first program called name on PATH for which wanted holds.
// A name with a folder is taken as it is. Relative PATH entries are passed
// over, so that nothing is run from the working folder unasked.
func (e Env) Find(name string, wanted func(path string) bool) (string, bool) {
	if filepath.Base(name) != name {
		path, err := filepath.Abs(Exe(name))
		return path, err == nil && IsProgram(path) && wanted(path)
	}
	for _, dir := range e.List("PATH") {
		if path := filepath.Join(dir, Exe(name)); filepath.IsAbs(dir) && IsProgram(path) && wanted(path) {
			return path, true
		}
	}
	return "", false
}

// Any accepts every program that Find meets.
func Any(string) bool { return true }
