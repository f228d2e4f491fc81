package headers

import (
	"slices"

	"nvshim/shim/args"
	"nvshim/toolchains/environ"
)

// Search is where a compile starts, and where it looks for headers.
type Search struct {
	// Files are the source and the forced includes.
	Files []string
	// Defines are the -D values, which may name headers.
	Defines []string
	// Own are the folders that the build names.
	Own []string
	// Fixed are the toolchain's folders, whose headers are not read.
	Fixed []string
}

// SearchOf returns the search of a line, and of forHost, which it hands to a host compiler.
func SearchOf(dialect args.Dialect, line, forHost args.Line, env environ.Env, fixed []string) Search {
	values := func(names ...string) []string {
		return slices.Concat(args.Items(dialect, line, names...), forHost.Values(names...))
	}
	return Search{
		Files:   slices.Concat(line.Sources(), values("-include", "-imacros")),
		Defines: values("-D"),
		Own:     slices.Concat(values("-I", "-isystem", "-iquote", "-idirafter"), listsIn(env, environ.IncludeVariables)),
		Fixed:   fixed,
	}
}

func listsIn(env environ.Env, names []string) (entries []string) {
	for _, name := range names {
		entries = append(entries, env.List(name)...)
	}
	return entries
}
