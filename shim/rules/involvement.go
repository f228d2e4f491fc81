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
	isLibrary := func(name string) bool { return toolchains.IsCUDALib(name) || toolchains.IsDriverLib(name) }
	return slices.ContainsFunc(line, func(arg args.Arg) bool {
		switch {
		case arg.Is(args.LinkerTail):
			return slices.ContainsFunc(arg.Words, func(word string) bool {
				return isLibraryFile(word) && isLibrary(toolchains.LinkName(filepath.Base(word)))
			})
		case arg.Is(includeOptions...):
			_, inView := view.Containing(arg.Value)
			isUsualPlace := strings.HasPrefix(arg.Value, "/usr/local/cuda") || strings.HasPrefix(arg.Value, "/opt/cuda")
			return inView || isUsualPlace || world.Exists(arg.Value, runtimeHeader) && !isShared(world, arg.Value)
		case arg.Is("-l"):
			return links && isLibrary(linkedName(arg.Value))
		case arg.Is(args.Input):
			return isLibraryFile(arg.Value) && isLibrary(toolchains.LinkName(filepath.Base(arg.Value)))
		}
		return false
	})
}
