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

var includeOptions = []string{"-I", "-isystem"}

// redirectIncludes puts the view in place of any toolkit's headers, which would
// otherwise hide the patched ones or mix two releases.
func (p *planner) redirectIncludes() {
	shadowed := false
	redirect := func(name, dir string) (args.Line, bool) {
		replacement, keep := p.replacementFor(dir)
		if replacement == "" {
			return nil, false
		}
		line := args.Line{p.Dialect.Option(name, replacement)}
		if keep {
			line, shadowed = append(line, p.Dialect.Option(name, dir)), shadowed || name == "-I"
		}
		return line, true
	}
	// A folder that stays is harmless once the view stands before it.
	viewSeen := map[string]bool{}
	p.rewriteItems(includeOptions, func(name, dir string) (args.Line, bool) {
		line, changed := redirect(name, dir)
		if len(line) == 2 && viewSeen[name] {
			return nil, false
		}
		viewSeen[name] = viewSeen[name] || dir == p.build.View.Include() || changed && line[0].Value == p.build.View.Include()
		return line, changed
	})
	p.rewriteItems([]string{"-Xcompiler"}, func(_, item string) (args.Line, bool) {
		// The shell that nvcc calls splits an item at its spaces.
		words := []string{item}
		forCL := p.Host.Family == toolchains.MSVC
		if forCL {
			words = environ.SplitWindows(item)
		} else if !strings.ContainsAny(item, "\"'\\$`") {
			words = strings.Fields(item)
		}
		for i, word := range words {
			if strings.HasPrefix(word, "-I") || forCL && strings.HasPrefix(word, "/I") {
				if line, changed := redirect("-I", word[len("-I"):]); changed && len(words) > 1 {
					return line.With(args.ForHost(slices.Delete(words, i, i+1)...)), true
				} else if changed {
					return line, true
				}
			}
		}
		return nil, false
	})
	if shadowed {
		// gcc ignores -I for a folder that is also named with -isystem.
		p.rewriteItems([]string{"-isystem"}, func(_, dir string) (args.Line, bool) {
			return nil, p.world.SameFile(dir, p.build.View.Include())
		})
	}
}

// replacementFor returns the view's counterpart of dir, or "" if dir is to stay
// as it is. keep is set when dir also holds headers that the view lacks.
func (p *planner) replacementFor(dir string) (replacement string, keep bool) {
	own := p.build.View
	root, replacement := dir, own.Include()
	if filepath.Base(dir) == "cccl" {
		root = filepath.Dir(filepath.Clean(dir))
		if p.world.Exists(own.CCCL()) {
			replacement = own.CCCL()
		}
	}
	if other, inView := view.Containing(dir); inView && other != own && strings.HasSuffix(filepath.Clean(root), "include") {
		p.noteRoutine(toolchains.ViewID, "replaced the headers of an earlier view")
		return replacement, false
	}
	if !p.world.Exists(root, toolchains.RuntimeHeader) || p.world.SameFile(root, own.Include()) {
		return "", false
	}
	if slices.ContainsFunc(p.build.Toolkit.Includes, func(original string) bool { return p.world.SameFile(original, root) }) {
		p.noteRoutine(toolchains.ViewID, "replaced the toolkit's headers in %s with the view's", dir)
		return replacement, p.isShared(dir)
	}
	release, isToolkit := p.world.HeadersRelease(root)
	if !isToolkit || !p.allows("mixed-toolkits") {
		return "", false
	}
	p.note("mixed-toolkits", "using %s's headers in place of CUDA %s's in %s", p.build.Toolkit, release, dir)
	return replacement, p.isShared(dir) || release.Major == p.build.Toolkit.Version.Major && p.hasOtherLibraries(dir)
}

// isShared reports whether an include folder serves other software too.
func (p *planner) isShared(dir string) bool { return isShared(p.world, dir) }

func isShared(world World, dir string) bool {
	return world.Exists(dir, "..", "conda-meta") || world.Exists(dir, "stdio.h") || world.SameFile(dir, "/usr/local/include")
}

func (p *planner) hasOtherLibraries(dir string) bool {
	return slices.ContainsFunc(toolchains.LibraryKinds, func(kind toolchains.LibraryKind) bool {
		return p.world.Exists(dir, kind.Header) && !p.world.Exists(p.build.View.Include(), kind.Header)
	})
}

// supplyHeaders gives a host compile the folders that nvcc adds by itself.
func (p *planner) supplyHeaders() {
	own := p.build.View
	named := func(wanted string) bool {
		return slices.ContainsFunc(args.Items(p.Dialect, p.Line, includeOptions...), func(dir string) bool {
			_, inView := view.Containing(dir)
			return inView && p.world.SameFile(dir, wanted)
		})
	}
	if len(p.Line.Sources()) == 0 {
		return
	}
	if !named(own.Include()) {
		if !p.repairs.SupplyHeaders || !p.allows("split-layout") {
			return
		}
		p.add(p.Dialect.Option("-isystem", own.Include()))
		p.note("split-layout", "gave the host compiler %s's headers", p.build.Toolkit)
	}
	if p.allows("cccl-include-moved") && p.world.Exists(own.CCCL()) && !named(own.CCCL()) {
		p.add(p.Dialect.Option("-isystem", own.CCCL()))
		p.note("cccl-include-moved", "gave the host compiler the cccl folder, where %s keeps thrust, cub and libcu++", p.build.Toolkit)
	}
}
