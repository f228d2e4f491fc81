// Package caching puts ccache or sccache behind nvshim, where it sees the
// command line as rewritten, in a form that it caches correctly.
package caching

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"nvshim/shim/args"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// ID names caching among a build's changes.
const ID = "cache"

// The caches that nvshim can use.
const (
	Ccache  = "ccache"
	Sccache = "sccache"
)

// Tool is an installed cache. The zero value is none.
type Tool struct{ Name, Path string }

// Find returns the cache that env asks for.
func Find(env environ.Env) (Tool, error) {
	choice, err := setup.Choose(env, setup.CacheOption, "auto", Ccache, Sccache, "off")
	if err != nil || choice == "off" {
		return Tool{}, err
	}
	for _, name := range []string{Ccache, Sccache} {
		if choice != "auto" && choice != name {
			continue
		}
		if path, found := env.Find(name, environ.Any); found {
			return Tool{name, path}, nil
		}
	}
	if choice != "auto" {
		return Tool{}, &toolchains.Problem{
			Cause: fmt.Sprintf("--cache asks for %s, which is not on PATH", choice), Cure: "Install it, or use --cache auto.", BadInput: true,
		}
	}
	return Tool{}, nil
}

// InFront returns the name of the cache that started this process, or "".
func InFront() string {
	if parent := parentName(); parent == Ccache || parent == Sccache {
		return parent
	}
	return ""
}

// Caches reports whether the tool can hold what a plan makes.
func (t Tool) Caches(plan rules.Plan) bool {
	line := plan.Line
	if t.Name == "" || len(line.Values(args.Input)) != 1 || len(line.Sources()) != 1 || line.Sources()[0] == "-" {
		return false
	}
	// These write files, or print timings, that a hit would not.
	if line.Has("-keep", "-keep-dir", "-save-temps", "-time", "-fdevice-time-trace", "-cuda", "-fsyntax-only") {
		return false
	}
	return slices.Contains([]args.Phase{args.PTX, args.Cubin, args.Fatbin, args.Object}, plan.Phase)
}

// Call is one compile that goes through a cache.
type Call struct {
	Tool
	Plan     rules.Plan
	Build    *rules.Build
	Output   string
	Compiler launch.Command // without arguments
}

// Wrapped is a Call as the cache takes it.
type Wrapped struct {
	launch.Command
	// Aliases pairs each path that the compiler is given with the real one.
	Aliases [][2]string
	// Release frees what the command needed.
	Release func()
}

// Wrap returns the cache's command. extra holds arguments that leave the output as it is.
func (c Call) Wrap(extra args.Line) Wrapped {
	dialect := c.Plan.Dialect
	// An edit to an options file would go unseen.
	line := c.Plan.Line.Inlined()
	if dialect == args.NVCC {
		line = inCachedForm(line, c.Output)
	}
	w := Wrapped{Command: c.Compiler, Release: func() {}}
	if c.Name == Ccache {
		line = c.forCcache(line, &w).With(extra...)
	}
	w.Path, w.Args = c.Path, append([]string{c.Compiler.Path}, line.Words()...)
	return w
}

// inCachedForm spells as the caches expect the options that they must understand.
func inCachedForm(line args.Line, output string) args.Line {
	line = line.Without("-o", "-odir").Rewrite(func(arg args.Arg) (args.Line, bool) {
		switch {
		case arg.Is("-c", "-dc", "-MD", "-MMD", "-MP"):
			return args.Line{args.NVCC.Option(arg.Name)}, true
		case arg.Is("-MF", "-MT", "-ccbin", "-x"):
			return args.Line{args.NVCC.Option(arg.Name, arg.Value)}, true
		}
		return nil, false
	})
	if !line.Has("-c", "-dc") {
		line = line.With(args.NVCC.Option("-c")) // nvcc stops at the earlier of two phases
	}
	return line.With(args.NVCC.Option("-o", output))
}

func (c Call) forCcache(line args.Line, w *Wrapped) args.Line {
	dialect := c.Plan.Dialect
	var releases []func()
	w.Release = func() {
		for _, release := range releases {
			release()
		}
	}
	// Left to itself ccache runs nvcc -E, which shows one of several passes, and
	// so misses an edit to host-only code. The dependency file covers them all.
	if dialect == args.NVCC {
		if !line.Has("-MD", "-MMD") {
			scratch := c.Output + ".nvshim.d"
			releases = append(releases, func() { _ = os.Remove(scratch) })
			line = line.Without("-MF").With(dialect.Option("-MF", scratch))
		} else if !line.Has("-MF") {
			line = line.With(dialect.Option("-MF", args.DependencyFileOf(c.Output)))
		}
		line = line.Without("-MD", "-MMD").With(dialect.Option("-MD"))
		w.Env = w.Env.With("CCACHE_DEPEND", "1").With("CCACHE_DIRECT", "1").Without("CCACHE_NODEPEND", "CCACHE_NODIRECT").
			With("CCACHE_COMPILERCHECK", "string:"+c.identity(line)).With("CCACHE_IGNOREOPTIONS", "--threads=*")
	}
	line, aliases, release := withStablePaths(dialect, line)
	if w.Aliases, releases = aliases, append(releases, release); len(aliases) > 0 {
		w.Env = w.Env.With("CCACHE_NOHASHDIR", "1").Without("CCACHE_HASHDIR")
	}
	w.Env = setup.WithoutViews(w.Env, "CCACHE_EXTRAFILES")
	return line
}

// identity stands for nvcc and its host compiler, and is the same on any
// machine with the same toolchain.
func (c Call) identity(line args.Line) string {
	host := c.Plan.Host
	parts := []string{c.Build.View.Name(), host.CXX, host.Version.String(), host.Glibc.String(), strconv.FormatInt(store.StampOf(host.CXX).Size, 10)}
	// Line information holds the source's whole path, which ccache knows only of -g.
	// Separate compilation names each file's symbols after it.
	if line.Has("-G", "-lineinfo", "-dc") || line.Value("-rdc") == "true" {
		source, _ := filepath.Abs(line.Sources()[0])
		if folder, random := randomFolderOf(source); random {
			source = source[len(folder):]
		}
		parts = append(parts, source)
	}
	// -march=native depends on the machine, and ccache does not look inside -Xcompiler.
	if slices.ContainsFunc(args.HostWords(line), isNative) {
		machine, _ := os.Hostname()
		parts = append(parts, machine)
	}
	return store.Key(parts...)
}

func isNative(word string) bool {
	return word == "-march=native" || word == "-mtune=native" || word == "-mcpu=native"
}
