package rules

import (
	"slices"
	"strconv"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// raised returns a -std value such as gnu++14 at the wanted standard, if it is older.
func raised(value string, wanted int) (string, bool) {
	dialect, year, isCXX := strings.Cut(value, "++")
	number, err := strconv.Atoi(yearOf(year))
	return dialect + "++" + strconv.Itoa(wanted), isCXX && err == nil && number < wanted
}

func (p *planner) raiseStandard(wanted int) (changed bool) {
	p.rewriteItems([]string{"-std", "-Xcompiler"}, func(name, item string) (args.Line, bool) {
		value, older := raised(item, wanted)
		older = older && (name == "-std" || strings.HasPrefix(item, "-std") || strings.HasPrefix(item, "/std"))
		changed = changed || older
		return args.Line{p.Dialect.Option(name, value)}, older
	})
	if !p.Line.Has("-std") && wanted > p.defaultStandard() {
		dialect := "c++"
		if p.Dialect == args.GCC {
			dialect = "gnu++" // as gcc's default is
		}
		return p.add(p.Dialect.Option("-std", dialect+strconv.Itoa(wanted)))
	}
	return changed
}

func (p *planner) defaultStandard() int {
	major := p.Host.Version.Major
	if p.Host.Family == toolchains.MSVC { // nvcc follows cl
		return 14
	}
	if p.Dialect == args.NVCC && p.build.Toolkit.Version.Major >= 12 ||
		p.Host.Family == toolchains.GCC && major >= 11 || p.Host.Family == toolchains.Clang && major >= 16 {
		return 17
	}
	return 14
}

// yearOf turns the ends of c++98 and of c++1z and its kin into the years that nvcc knows.
func yearOf(ending string) string {
	return strings.NewReplacer("98", "03", "0x", "11", "1y", "14", "1z", "17", "2a", "20").Replace(ending)
}

func (p *planner) respellStandard(value string) (args.Line, bool) {
	dialect, ending, isCXX := strings.Cut(value, "++")
	forHost := args.ForHost("-std=" + value)
	switch {
	case !isCXX && hasAnyPrefix(value, []string{"c", "gnu", "iso"}):
		// CFLAGS' standard means nothing to a C++ file.
		if slices.ContainsFunc(p.Line.Sources(), func(source string) bool { return !strings.HasSuffix(source, ".c") }) {
			return nil, true
		}
		return args.Line{forHost}, true
	case dialect == "gnu":
		return args.Line{args.NVCC.Option("-std", "c++"+yearOf(ending)), forHost}, true
	}
	return args.Line{args.NVCC.Option("-std", "c++"+yearOf(ending))}, dialect == "c" && yearOf(ending) != ending
}
