package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// runtimeFiles show a folder to hold some toolkit's runtime.
var runtimeFiles = []string{"libcudart.so", "libcudart_static.a", "libcudadevrt.a", "cudart.lib"}

// linkedName reads -l's value, which may be a file's name after a colon.
func linkedName(value string) string {
	if file, exact := strings.CutPrefix(value, ":"); exact {
		return toolchains.LinkName(file)
	}
	return value
}

func isLibraryFile(path string) bool {
	name := filepath.Base(path)
	return strings.HasSuffix(name, ".a") || strings.HasSuffix(name, ".lib") || strings.HasSuffix(name, ".so") || strings.Contains(name, ".so.")
}

// redirectLibraries makes a link take CUDA's libraries from the chosen toolkit,
// and find them again when the program starts.
func (p *planner) redirectLibraries() {
	if !p.Phase.Links() {
		return
	}
	before := len(p.Changes)
	if p.allows("stray-device-runtime") {
		p.replaceStrayFiles()
		p.precedeStrayFolders()
	}
	metStray := len(p.Changes) > before

	var linked []string
	for _, value := range args.Items(p.Dialect, p.Line, "-l") {
		linked = append(linked, linkedName(value))
	}
	if p.Dialect != args.NVCC {
		p.supplyLibraryFolders(linked)
	}
	for _, input := range p.Line.Values(args.Input) {
		if _, inView := view.Containing(input); inView && strings.Contains(filepath.Base(input), ".so") {
			linked = append(linked, toolchains.LinkName(filepath.Base(input)))
		}
	}
	if p.Line.Value("-cudart") == "shared" {
		linked = append(linked, "cudart")
	}
	if p.Phase == args.Link && !environ.Windows && !p.Line.Has("-static") && p.allows("split-layout") {
		p.addRunPaths(linked, metStray || slices.ContainsFunc(args.HostWords(p.Line), isReservedRunPath))
	}
}

// isOwnFile reports whether path is the file that the view shows, or on Windows has copied, as own.
func (p *planner) isOwnFile(own, path string) bool {
	return p.world.SameFile(own, path) || p.build.Host.Family == toolchains.MSVC &&
		slices.ContainsFunc(p.build.Toolkit.LibDirs, func(dir string) bool { return p.world.SameFile(dir, filepath.Dir(path)) })
}

func (p *planner) replaceStrayFiles() {
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		if !arg.Is(args.Input) || !isLibraryFile(arg.Value) {
			return nil, false
		}
		name := filepath.Base(arg.Value)
		if name == arg.Value && strings.HasSuffix(name, ".lib") && !p.world.Exists(name) { // link.exe searches for it
			return nil, false
		}
		if stem, _, versioned := strings.Cut(name, ".so."); versioned {
			name = stem + ".so"
		}
		own := filepath.Join(p.build.View.Lib(), name)
		_, inView := view.Containing(arg.Value)
		if !inView && !toolchains.IsRuntimeLib(toolchains.LinkName(name)) || !p.world.Exists(own) || p.isOwnFile(own, arg.Value) {
			return nil, false
		}
		p.note("stray-device-runtime", "linking %s's %s in place of %s", p.build.Toolkit, name, arg.Value)
		return args.Line{args.Word(args.Input, own)}, true
	})
}

func (p *planner) precedeStrayFolders() {
	own, done := p.build.View.Lib(), false
	p.rewriteItems([]string{"-L"}, func(name, dir string) (args.Line, bool) {
		done = done || dir == own
		if done || !slices.ContainsFunc(runtimeFiles, func(file string) bool {
			return p.world.Exists(dir, file) && p.world.Exists(own, file) && !p.isOwnFile(filepath.Join(own, file), filepath.Join(dir, file))
		}) {
			return nil, false
		}
		done = true
		p.note("stray-device-runtime", "linking %s's libraries before another toolkit's in %s", p.build.Toolkit, dir)
		return args.Line{p.Dialect.Option(name, own), p.Dialect.Option(name, dir)}, true
	})
}

// supplyLibraryFolders gives a host link the folders that nvcc adds by itself.
func (p *planner) supplyLibraryFolders(linked []string) {
	own := p.build.View
	if slices.ContainsFunc(linked, toolchains.IsCUDALib) && p.allows("split-layout") && p.add(p.Dialect.Option("-L", own.Lib())) {
		p.note("split-layout", "gave the linker %s's libraries", p.build.Toolkit)
	}
	if slices.ContainsFunc(linked, toolchains.IsDriverLib) && p.allows("libcuda-not-found") &&
		p.world.Exists(own.Stubs()) && p.add(p.Dialect.Option("-L", own.Stubs())) {
		p.note("libcuda-not-found", "gave the linker the toolkit's stub of the driver's library")
	}
}

// isReservedRunPath spots the run path that CMake pads with colons, to rewrite on
// install. One that came after it would be left behind an empty entry, which
// means the working folder.
func isReservedRunPath(word string) bool {
	return strings.Contains(word, "-rpath") && strings.HasSuffix(strings.TrimRight(word, `"'`), ":")
}

// addRunPaths names the libraries' real folders, because a view may be removed.
func (p *planner) addRunPaths(linked []string, first bool) {
	seen := map[string]bool{}
	for _, name := range linked {
		if seen[name] || !toolchains.IsCUDALib(name) {
			continue
		}
		seen[name] = true
		target := p.world.LinkTarget(filepath.Join(p.build.View.Lib(), "lib"+name+".so"))
		if target == "" || strings.HasPrefix(target, "/usr/lib/") || strings.HasPrefix(target, "/usr/lib64/") {
			continue
		}
		dir := filepath.Dir(target)
		flag := args.Word(args.Unknown, "-Wl,-rpath,"+dir)
		if strings.Contains(dir, ",") {
			flag = args.GCC.Option("-Xlinker", "-rpath="+dir)
		}
		if p.Dialect == args.NVCC {
			flag = args.ForHost(flag.Words...)
		}
		if !p.add(flag) {
			continue
		}
		if last := len(p.Line) - 1; first {
			p.Line = slices.Concat(p.Line[last:], p.Line[:last])
		}
		p.note("split-layout", "added %s to the program's library search path", dir)
	}
}
