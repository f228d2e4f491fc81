package caching

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/headers"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/setup"
	"nvshim/toolchains/store"
)

// Call is one compile that goes through a cache.
type Call struct {
	Tool
	Plan     rules.Plan
	Build    *rules.Build
	Output   string
	Reach    headers.Reach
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
	} else {
		// Direct mode checks only the headers that it has seen, and misses a new one.
		w.Env = w.Env.With("SCCACHE_DIRECT", "false")
	}
	w.Path, w.Args = c.Path, append([]string{c.Compiler.Path}, line.Words()...)
	return w
}

// inCachedForm spells as the caches expect the options that they must understand.
func inCachedForm(line args.Line, output string) args.Line {
	line = line.Without("-o", "-odir", "-c").Rewrite(func(arg args.Arg) (args.Line, bool) {
		switch {
		case arg.Is("-dc", "-MD", "-MMD", "-MP"):
			return args.Line{args.NVCC.Option(arg.Name)}, true
		case arg.Is("-MF", "-MT", "-ccbin", "-x"):
			return args.Line{args.NVCC.Option(arg.Name, arg.Value)}, true
		}
		return nil, false
	})
	// ccache wants a -c. nvcc stops at the earliest phase named, but sccache at the one named last.
	if !line.Has("-dc") {
		line = args.Line{args.NVCC.Option("-c")}.With(line...)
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
	} else {
		// Direct mode misses a new header, and only nvcc's identity makes up for that.
		w.Env = w.Env.With("CCACHE_NODIRECT", "1").Without("CCACHE_DIRECT")
	}
	line, aliases, release := withStablePaths(dialect, line)
	if w.Aliases, releases = aliases, append(releases, release); len(aliases) > 0 {
		w.Env = w.Env.With("CCACHE_NOHASHDIR", "1").Without("CCACHE_HASHDIR")
	}
	w.Env = setup.WithoutViews(w.Env, "CCACHE_EXTRAFILES")
	return line
}

// identity stands for nvcc, its host compiler and the headers within reach. It is
// the same on any machine with the same toolchain.
func (c Call) identity(line args.Line) string {
	host := c.Plan.Host
	parts := []string{c.Build.View.Name(), host.CXX, host.Version.String(), host.Glibc.String(), strconv.FormatInt(store.StampOf(host.CXX).Size, 10)}
	parts = append(parts, c.Reach.Fingerprint)
	// Line information holds the source's whole path, which ccache knows only of -g.
	// Separate compilation names each file's symbols after it.
	if line.Has("-G", "-lineinfo") || line.IsRelocatable() || slices.ContainsFunc(args.HostWords(line), isDebug) {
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

func isDebug(word string) bool { return strings.HasPrefix(word, "-g") }

func isNative(word string) bool {
	return word == "-march=native" || word == "-mtune=native" || word == "-mcpu=native"
}
