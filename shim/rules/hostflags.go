package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains/environ"
)

// Options of gcc and clang that nvcc rejects. Any other unknown option may be a
// newer nvcc's own, and reaches it unchanged.
var (
	hostPrefixes = []string{
		"-f", "-W", "-m", "-O", "-g", "-static", "-pedantic", "-nostd", "-nodefaultlibs", "-stdlib=", "-shared-lib", "-B",
		"--sysroot=", "--param=", "--gcc-toolchain=", "--target=", "-specs=", "-iquote", "-idirafter", "-isysroot",
	}
	hostSwitches = []string{"-pthread", "-pthreads", "-pipe", "-rdynamic", "-pie", "-no-pie", "-s", "-ansi", "--coverage", "-coverage"}
	// hostSeparate take the next word, which nvcc would take for an input.
	hostSeparate = []string{"-iquote", "-idirafter", "-isysroot", "-imacros", "-z", "-u", "-B", "-target", "--param", "--sysroot", "-Xclang", "-mllvm"}
	// positional linker options act on the libraries that follow them.
	positional = []string{"whole-archive", "-Bstatic", "-Bdynamic", "as-needed", "-group", "-state"}
)

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func (p *planner) isHostFlag(word string) bool {
	name, _, _ := strings.Cut(word, "=")
	if slices.Contains(p.build.Toolkit.GCCLikeOptions, name) || hasAnyPrefix(word, []string{"-gen", "-forward-", "-force-"}) {
		return false
	}
	return hasAnyPrefix(word, hostPrefixes) || slices.Contains(hostSwitches, word)
}

// forwardHostFlags hands gcc's and the linker's options to them.
func (p *planner) forwardHostFlags() {
	if !p.allows("host-flags") {
		return
	}
	forwarded := p.Line.ForwardsUnknown()
	if !forwarded {
		p.joinSeparateValues()
		p.keepLinkOrder()
	}
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		if respelled, changed := p.respell(arg); changed {
			p.note("host-flags", "passed %s as nvcc takes it", arg)
			return respelled, true
		}
		if !arg.Is(args.Unknown) {
			return nil, false
		}
		// nvcc forwards unknown options through a shell, which would expand $ORIGIN.
		mangled := strings.Contains(arg.Value, "$") && !strings.ContainsAny(arg.Value, `\'`)
		if !p.isHostFlag(arg.Value) || forwarded && !mangled {
			return nil, false
		}
		p.note("host-flags", "passed %s to the host compiler", arg.Value)
		return args.Line{forHostOrLinker(arg.Value)}, true
	})
}

func forHostOrLinker(word string) args.Arg {
	// How -Xlinker quotes depends on the release, so it only gets plain text.
	if options, isLinker := strings.CutPrefix(word, "-Wl,"); isLinker && environ.Quote(word) == word {
		return args.NVCC.Option("-Xlinker", strings.Split(options, ",")...)
	}
	return args.ForHost(word)
}

func (p *planner) joinSeparateValues() {
	joined := make(args.Line, 0, len(p.Line))
	for i := 0; i < len(p.Line); i++ {
		arg := p.Line[i]
		if i+1 < len(p.Line) && arg.Is(args.Unknown) && slices.Contains(hostSeparate, arg.Value) {
			i++
			p.note("host-flags", "passed %s %s to the host compiler", arg, p.Line[i])
			arg = args.ForHost(slices.Concat(arg.Words, p.Line[i].Words)...)
		}
		joined = append(joined, arg)
	}
	p.Line = joined
}

// keepLinkOrder sends libraries the way of the linker options around them,
// because nvcc would move them apart.
func (p *planner) keepLinkOrder() {
	isPositional := func(arg args.Arg) bool {
		return arg.Is(args.Unknown) && strings.HasPrefix(arg.Value, "-Wl,") &&
			slices.ContainsFunc(positional, func(option string) bool { return strings.Contains(arg.Value, option) })
	}
	left := 0
	for _, arg := range p.Line {
		if isPositional(arg) {
			left++
		}
	}
	total := left
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		if isPositional(arg) {
			left--
		}
		switch {
		case left == 0 || left == total:
		case arg.Is(args.Input) && isLibraryFile(arg.Value):
			return args.Line{args.NVCC.Option("-Xlinker", arg.Value)}, true
		case arg.Is("-l"):
			return args.Line{args.NVCC.Option("-Xlinker", strings.Split("-l"+strings.ReplaceAll(arg.Value, ",", ",-l"), ",")...)}, true
		}
		return nil, false
	})
}
