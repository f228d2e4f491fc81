// Package shim is nvshim as a compiler: it plans one call, runs it, and repairs
// it if it fails in a known way.
package shim

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/launch"
	"nvshim/shim/setup"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// IsCompilerName reports whether nvshim acts as a compiler when it is called name.
func IsCompilerName(name string) bool {
	_, isDriver := probe.ParseDriver(name)
	return isDriver || name == "nvcc" || name == "cl"
}

// StandIn acts as the compiler called name. It may not return.
func StandIn(name string, words []string) (launch.Status, error) {
	env := environ.Env(os.Environ())
	if env.Get(probe.CallersVariable) != "" {
		return launch.Status{}, handOver(name, "", words, env)
	}
	self, _ := os.Executable()
	own, inView := view.Containing(self)
	key := name
	if !inView {
		own = ""
	} else if relative, err := filepath.Rel(own.HostBin(), strings.TrimSuffix(self, ".exe")); err == nil && filepath.Base(relative) == name && filepath.IsLocal(relative) {
		key = relative
	}
	if active := view.Dir(env.Get(setup.ViewVariable)); active != "" && active.Name() != own.Name() {
		if path, found := standInOf(active, name, key); found {
			return launch.Status{}, launch.Replace(launch.Command{Path: path, Args: words, Env: env})
		}
	}

	s, err := store.Open()
	var chosen *setup.Setup
	if err == nil {
		chosen, err = setup.ForStandIn(s, env, own)
	}
	if problem, ok := errors.AsType[*toolchains.Problem](err); err != nil && (name == "nvcc" || ok && problem.BadInput) {
		return launch.Status{}, err
	} else if err != nil {
		// A machine with no toolkit still has to compile C++.
		return launch.Status{}, handOver(name, "", words, env)
	}
	c, err := NewCompile(s, chosen, env, name, key, words)
	if err != nil {
		return launch.Status{}, err
	}
	return c.Run()
}

func standInOf(dir view.Dir, name, key string) (string, bool) {
	paths := []string{dir.StandIn(key), dir.StandIn(name)}
	if name == "nvcc" {
		paths = []string{dir.NVCC()}
	}
	i := slices.IndexFunc(paths, environ.IsProgram)
	if i < 0 {
		return "", false
	}
	// Only a stand-in that knows itself to be that view's will not hand over again.
	resolved, err := filepath.EvalSymlinks(paths[i])
	home, inView := view.Containing(resolved)
	return paths[i], err == nil && inView && home.Name() == dir.Name()
}

// handOver becomes the real compiler, unchanged. It returns only on failure.
func handOver(name, program string, words []string, env environ.Env) error {
	if program == "" {
		var err error
		if program, err = nextOnPath(name, env); err != nil {
			return err
		}
	}
	return launch.Replace(launch.Command{Path: program, Args: words, Env: childEnv(env, program)})
}

// nextOnPath passes over nvshim, and over any wrapper that has led back to it.
func nextOnPath(name string, env environ.Env) (string, error) {
	callers := env.List(probe.CallersVariable)
	path, found := setup.WithoutViews(env, "PATH").Find(name, func(path string) bool {
		return !slices.Contains(callers, path) && probe.IsReal(path)
	})
	if !found {
		return "", &toolchains.Problem{
			Cause: fmt.Sprintf("there is no real %s on PATH, only nvshim's stand-in", name),
			Cure:  "Install one, or see what is here with `nvshim doctor`.",
		}
	}
	return path, nil
}

// childEnv keeps a compiler, and whatever it starts, from planning again.
func childEnv(env environ.Env, program string) environ.Env {
	callers := append(env.List(probe.CallersVariable), program)
	return setup.WithoutViews(env, "PATH").With(probe.CallersVariable, environ.JoinList(callers))
}
