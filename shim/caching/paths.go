package caching

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/args"
)

// randomPrefixes start the names of the folders that pip, uv and build make
// anew for each build.
var randomPrefixes = []string{"pip-req-build-", "pip-build-env-", "build-env-", "build-via-sdist-"}

// randomFolderOf returns the part of an absolute path that will differ in the next build.
func randomFolderOf(path string) (folder string, found bool) {
	names := strings.Split(path, string(filepath.Separator))
	for i, name := range names {
		parent := names[max(i-1, 0)]
		if slices.ContainsFunc(randomPrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) && len(name) == len(prefix)+8 }) ||
			strings.HasPrefix(parent, "pip-install-") || strings.HasPrefix(parent, "pip-wheel-") ||
			strings.HasPrefix(parent, "builds-v") && strings.HasPrefix(name, ".tmp") {
			return strings.Join(names[:i+1], string(filepath.Separator)), filepath.IsAbs(path)
		}
	}
	return "", false
}

// withStablePaths gives such folders names that are the same in every build.
func withStablePaths(dialect args.Dialect, line args.Line) (stable args.Line, aliases [][2]string, release func()) {
	var releases []func()
	stable = line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		folder, random := randomFolderOf(arg.Value)
		if !random || !arg.Is(args.Input, "-I", "-isystem", "-include") || len(dialect.Items(arg)) != 1 {
			return nil, false
		}
		i := slices.IndexFunc(aliases, func(pair [2]string) bool { return pair[1] == folder })
		if i < 0 {
			alias, release, ok := aliasFor(folder, len(aliases))
			if !ok {
				return nil, false
			}
			i, aliases, releases = len(aliases), append(aliases, [2]string{alias, folder}), append(releases, release)
		}
		path := aliases[i][0] + arg.Value[len(folder):]
		if arg.Is(args.Input) {
			return args.Line{args.Word(args.Input, path)}, true
		}
		return args.Line{dialect.Option(arg.Name, path)}, true
	})
	return stable, aliases, func() {
		for _, release := range releases {
			release()
		}
	}
}
