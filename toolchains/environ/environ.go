// Package environ holds a process's environment as a value.
package environ

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"nvshim/toolchains/lists"
)

// Windows is whether the program runs on Windows.
const Windows = runtime.GOOS == "windows"

// IncludeVariables list folders that gcc and clang search for headers.
var IncludeVariables = []string{"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}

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
	return lists.Except(e, func(entry string) bool {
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

// Since returns the variables that differ from old. One that has gone is empty.
func (e Env) Since(old Env) map[string]string {
	changed := map[string]string{}
	for _, entry := range slices.Concat(e, old) {
		if name, _, _ := strings.Cut(entry, "="); name != "" && e.Get(name) != old.Get(name) {
			if Windows { // Path and PATH are one variable
				name = spellingIn(e, name)
			}
			changed[name] = e.Get(name)
		}
	}
	return changed
}

func spellingIn(env Env, name string) string {
	if i := slices.IndexFunc(env, func(entry string) bool { return defines(entry, name) }); i >= 0 {
		return env[i][:len(name)]
	}
	return name
}
