package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// posixLibraries are part of MSVC's own runtime, or have no counterpart.
var posixLibraries = []string{"m", "c", "dl", "rt", "pthread", "stdc++"}

// meaningOfGCC returns what one of gcc's options means to cl. An option that
// could change what the code does, and has no counterpart, is not known.
func meaningOfGCC(word string) (flags []string, known bool) {
	switch word {
	case "-O3", "-Ofast":
		return []string{"/O2"}, true
	case "-O0":
		return []string{"/Od"}, true
	case "-fopenmp":
		return []string{"/openmp"}, true
	case "-fexceptions":
		return []string{"/EHsc"}, true
	case "-fno-rtti":
		return []string{"/GR-"}, true
	case "-funsigned-char":
		return []string{"/J"}, true
	case "-mavx", "-mavx2":
		return []string{"/arch:" + strings.ToUpper(word[len("-m"):])}, true
	case "-fPIC", "-fpic", "-fPIE", "-fpie", "-pthread", "-pipe", "-pedantic", "-rdynamic", "-fno-strict-aliasing", "-fno-omit-frame-pointer", "-ggdb", "-march=native":
		return nil, true
	}
	if standard, found := strings.CutPrefix(strings.Replace(word, "=gnu++", "=c++", 1), "-std=c++"); found {
		if slices.Contains([]string{"14", "17", "20"}, standard) {
			return []string{"/std:c++" + standard}, true
		}
		return nil, standard == "11" // older than any mode of cl's
	}
	// cl's own are -W0 to -W4, -WX, -WL, -Wv: and -Wall.
	isWarning := len(word) > 3 && strings.HasPrefix(word, "-W") && word[2] >= 'a' && word != "-Wall" && !strings.HasPrefix(word, "-Wv:") && word[3] != ','
	return nil, isWarning || hasAnyPrefix(word, []string{"-fvisibility", "-fdiagnostics-", "-mtune=", "-Wl,-rpath", "-Wl,--as-needed", "-Wl,--no-as-needed"})
}

// asCL translates a word that is meant for cl, or that nvcc rejects if strict is set.
func (p *planner) asCL(word string, strict bool, others []string) (flags []string, changed bool) {
	flags, known := meaningOfGCC(word)
	// cl only warns of these, and the code may not compile with their counterparts.
	if !known || !strict && slices.Contains([]string{"-fopenmp", "-fno-rtti", "-funsigned-char", "-fexceptions", "-mavx", "-mavx2"}, word) {
		return nil, false
	}
	// The build's own choice in cl's dialect stands, and cl rejects some pairs.
	if len(flags) > 0 && slices.ContainsFunc(others, func(other string) bool {
		_, isGCC := meaningOfGCC(other)
		name := strings.TrimLeft(other, "-/")
		return !isGCC && name != other && (flags[0][1] == 'O' && hasAnyPrefix(name, []string{"O1", "O2", "Od", "Ox", "RTC", "ZI"}) ||
			strings.HasPrefix(flags[0], "/std:") && strings.HasPrefix(name, "std:"))
	}) {
		flags = nil
	}
	if len(flags) == 0 {
		p.note("host-flags", "dropped %s, which MSVC does not know", word)
	} else {
		p.note("host-flags", "passed gcc's %s as %s", word, flags[0])
	}
	return flags, true
}

// forwardToCL deals with the options on nvcc's line that are cl's, or gcc's.
func (p *planner) forwardToCL() {
	if p.allows("single-input-file") && !slices.Contains(p.Line.Values(args.Unknown), "-forward-slash-prefix-opts") {
		p.rewriteItems([]string{args.Input}, p.forwardSlashOption)
	}
	if !p.allows("host-flags") {
		return
	}
	others := args.HostWords(p.Line)
	forwarded := p.Line.ForwardsUnknown()
	forHost := func(flags []string, changed bool) (args.Line, bool) {
		if len(flags) == 0 {
			return nil, changed
		}
		return args.Line{args.ForHost(flags...)}, changed
	}
	p.rewriteItems([]string{args.Unknown, "-Xcompiler", "-std", "-l"}, func(name, item string) (args.Line, bool) {
		switch name {
		case "-l":
			return nil, p.dropsLibrary(item)
		case "-std":
			standard, isGNU := strings.CutPrefix(item, "gnu++")
			if isGNU {
				p.note("host-flags", "passed -std=%s as nvcc spells it", item)
			}
			return args.Line{args.NVCC.Option("-std", "c++"+standard)}, isGNU
		case args.Unknown:
			if _, isCL := meaningOfMSVC("/" + item[1:]); isCL && !forwarded && !strings.HasPrefix(item, "--") {
				p.note("host-flags", "passed %s to cl", item)
				return forHost([]string{item}, true)
			}
			if !p.isHostFlag(item) {
				return nil, false
			}
			return forHost(p.asCL(item, !forwarded, others))
		}
		var words []string
		anyChanged := false
		for _, word := range environ.SplitWindows(item) {
			flags, changed := p.asCL(word, false, others)
			if anyChanged = anyChanged || changed; !changed {
				flags = []string{word}
			}
			words = append(words, flags...)
		}
		return forHost(words, anyChanged)
	})
}

// forwardSlashOption rescues one of cl's options that nvcc would take for a file.
func (p *planner) forwardSlashOption(_, word string) (args.Line, bool) {
	flags, known := p.asSlashOption(word)
	if !known {
		return nil, false
	}
	// Device code must see the same macros, headers and standard.
	if len(flags) > 0 && hasAnyPrefix(flags[0], []string{"-D", "-U", "-I", "-std"}) {
		p.note("single-input-file", "passed MSVC's %s as %s", word, flags[0])
		return args.Split(args.NVCC, flags...), true
	}
	p.note("single-input-file", "passed %s to cl", word)
	return args.Line{args.ForHost(word)}, true
}

func (p *planner) dropsLibrary(name string) bool {
	exists := func(dir string) bool { return p.world.Exists(dir, name+".lib") }
	if !slices.Contains(posixLibraries, name) || slices.ContainsFunc(append(args.Items(p.Dialect, p.Line, "-L"), "."), exists) {
		return false
	}
	p.note("host-flags", "dropped -l%s, which Windows does not have", name)
	return true
}

// translateForCL deals with gcc's options on cl's own line.
func (p *planner) translateForCL() {
	if !p.allows("host-flags") {
		return
	}
	others := p.Line.Inlined().Words()
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		var flags []string
		switch {
		case arg.Is("/isystem"):
			flags = []string{"/I" + arg.Value}
		case arg.Is("/include"):
			flags = []string{"/FI" + arg.Value}
		case !arg.Is(args.Unknown) || arg.Value[0] != '-':
			return nil, false
		case p.Phase == args.Link && strings.HasPrefix(arg.Value, "-l") && toolchains.IsNVIDIALib(arg.Value[2:]):
			flags = []string{arg.Value[2:] + ".lib"}
		case p.Phase == args.Link && strings.HasPrefix(arg.Value, "-L") && p.world.Exists(arg.Value[2:]):
			flags = []string{args.LinkerTail, "/LIBPATH:" + arg.Value[2:]}
		default:
			flags, changed := p.asCL(arg.Value, false, others)
			return args.Split(args.CL, flags...), changed
		}
		p.note("host-flags", "passed gcc's %s as %s", arg, strings.Join(flags, " "))
		return args.Split(args.CL, flags...), true
	})
}

// finishForCL makes what the other rules have added fit cl.
func (p *planner) finishForCL() {
	// Older releases lack /external:I, or ignore it without /external:W.
	if !slices.ContainsFunc(p.Line.Values(args.Unknown), func(word string) bool { return strings.HasPrefix(word[1:], "external:W") }) {
		p.rewriteItems([]string{"-isystem"}, func(_, dir string) (args.Line, bool) {
			_, inView := view.Containing(dir)
			return args.Line{args.CL.Option("-I", dir)}, inView
		})
	}
	namesLibrary := slices.ContainsFunc(p.Line, func(arg args.Arg) bool {
		return arg.Is(args.Input, args.LinkerTail) && slices.ContainsFunc(arg.Words, func(word string) bool {
			name, isLibrary := strings.CutSuffix(strings.ToLower(word), ".lib")
			return isLibrary && toolchains.IsNVIDIALib(name)
		})
	})
	if p.Phase == args.Link && namesLibrary && p.allows("split-layout") {
		p.Line = p.Line.With(args.Split(args.CL, args.LinkerTail, "/LIBPATH:"+p.build.View.Lib())...)
		p.note("split-layout", "gave the linker %s's libraries", p.build.Toolkit)
	}
	p.Line = args.LinkerLast(p.Line)
}
