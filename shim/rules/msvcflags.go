package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
)

var (
	msvcSwitches = []string{
		"bigobj", "nologo", "utf-8", "permissive", "permissive-", "MD", "MDd", "MT", "MTd", "FS", "GR", "GL", "GS", "GS-", "Gy", "Gd", "Gw", "Gm-",
		"Zi", "Z7", "ZI", "W0", "W1", "W2", "W3", "W4", "Wall", "WX", "WX-", "Od", "Oi", "Ot", "Oy", "Oy-", "Ob0", "Ob1", "Ob2", "Ob3", "RTC1", "TP", "sdl",
	}
	msvcPrefixes = []string{"EH", "MP", "Zc:", "Zm", "wd", "we4", "fp:", "diagnostics:", "external:", "source-charset:", "execution-charset:"}
)

// meaningOfMSVC returns what one of cl's options, with its slash, means to gcc.
func meaningOfMSVC(word string) (flags []string, known bool) {
	name, isOption := strings.CutPrefix(word, "/")
	switch {
	case !isOption || name == "" || strings.Contains(name, "/") && name[0] != 'I':
		return nil, false
	case slices.Contains(msvcSwitches, name) || hasAnyPrefix(name, msvcPrefixes):
		return nil, true
	case name == "O1" || name == "O2" || name == "Ox":
		return []string{"-O2"}, true
	case name == "std:c++14" || name == "std:c++17" || name == "std:c++20":
		return []string{"-std=" + name[len("std:"):]}, true
	case name == "openmp" || strings.HasPrefix(name, "openmp:"):
		return []string{"-fopenmp"}, true
	case name == "arch:AVX" || name == "arch:AVX2":
		return []string{"-m" + strings.ToLower(name[len("arch:"):])}, true
	case len(name) > 1 && strings.Contains("DUI", name[:1]):
		return []string{"-" + name}, true
	}
	return nil, false
}

// asSlashOption is meaningOfMSVC for a word that could also be a file's path.
func (p *planner) asSlashOption(word string) (flags []string, known bool) {
	flags, known = meaningOfMSVC(word)
	return flags, known && !p.world.Exists(word) && len(args.Line{args.Word(args.Input, word)}.Sources()) == 0
}

// dropMSVCFlags deals with cl's options in a build for gcc, which takes them for files.
func (p *planner) dropMSVCFlags() {
	if !p.allows("single-input-file") {
		return
	}
	translate := func(word string) (args.Line, bool) {
		flags, known := p.asSlashOption(word)
		if !known {
			return nil, false
		}
		if len(flags) == 0 {
			p.note("single-input-file", "dropped %s, which only MSVC knows", word)
		} else {
			p.note("single-input-file", "passed MSVC's %s as %s", word, flags[0])
		}
		return args.Split(p.Dialect, flags...), true
	}
	p.rewriteItems([]string{args.Input, "-Xcompiler"}, func(name, item string) (args.Line, bool) {
		if name == args.Input || !strings.HasPrefix(item, "/") {
			return translate(item)
		}
		var line args.Line
		for word := range strings.FieldsSeq(item) {
			flags, known := translate(word)
			if !known {
				return nil, false
			}
			line = append(line, flags...)
		}
		return line, true
	})
}
