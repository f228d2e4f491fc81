package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
)

// NamesCUDA reports whether a host compiler's line names CUDA's headers or libraries.
func NamesCUDA(dialect args.Dialect, world World, line args.Line) bool {
	links := dialect.Phase(line) == args.Link
	return slices.ContainsFunc(line, func(arg args.Arg) bool {
		switch {
		case arg.Is(args.LinkerTail):
			return slices.ContainsFunc(arg.Words, isNVIDIAFile)
		case arg.Is(includeOptions...):
			_, inView := view.Containing(arg.Value)
			isUsualPlace := strings.HasPrefix(arg.Value, "/usr/local/cuda") || strings.HasPrefix(arg.Value, "/opt/cuda")
			return inView || isUsualPlace || world.Exists(arg.Value, toolchains.RuntimeHeader) && !isShared(world, arg.Value)
		case arg.Is("-l"):
			return links && toolchains.IsNVIDIALib(linkedName(arg.Value))
		case arg.Is(args.Input):
			return isNVIDIAFile(arg.Value)
		}
		return false
	})
}

func isNVIDIAFile(path string) bool {
	return isLibraryFile(path) && toolchains.IsNVIDIALib(toolchains.LinkName(filepath.Base(path)))
}
