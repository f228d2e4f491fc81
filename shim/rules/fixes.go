package rules

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// Repairs is what earlier attempts at a compile have shown it to need.
type Repairs struct {
	Fixes []Fix
	// Host replaces the build's host compiler.
	Host *toolchains.Host
	// Suffixed lists architectures whose machine code needs the "a" suffix.
	// Listed twice, their PTX needs it too.
	Suffixed []int
	// Rejected lists architectures to leave out.
	Rejected []int
	// AsAsked leaves out the architectures that the build did not ask for.
	AsAsked bool
	// SupplyHeaders gives a host compile the view though its line names no toolkit.
	SupplyHeaders bool
}

// Fix is one of the catalogue's retries, taken up.
type Fix struct {
	ID    string
	Index int // among the kind's retries
	Retry patches.Retry
}

func (p *planner) applyFixes() {
	for _, fix := range p.repairs.Fixes {
		var added args.Line
		for _, macro := range fix.Retry.Define {
			added = append(added, p.Dialect.Option("-D", macro))
		}
		for _, macro := range fix.Retry.Undefine {
			if slices.ContainsFunc(p.Line, func(arg args.Arg) bool { return strings.Contains(arg.Value, macro) }) {
				added = append(added, p.Dialect.Option("-U", macro))
			}
		}
		added = append(added, args.Split(p.Dialect, fix.Retry.Flags...)...)
		if added = filter(added, func(arg args.Arg) bool { return p.add(arg) }); len(added) > 0 {
			p.note(fix.ID, "added %s", environ.Join(added.Words()))
		}
		for _, header := range fix.Retry.Include {
			if p.add(p.Dialect.Option("-include", p.build.View.ForcedInclude(header))) {
				p.note(fix.ID, "included <%s> first", header)
			}
		}
		for _, dir := range fix.Retry.Search {
			if p.add(p.Dialect.Option("-isystem", filepath.Join(p.build.View.Include(), dir))) {
				p.note(fix.ID, "supplied the headers in the view's %s", dir)
			}
		}
		for _, unwanted := range args.Split(p.Dialect, fix.Retry.Drop...) {
			p.rewriteItems([]string{unwanted.Name}, func(_, item string) (args.Line, bool) {
				if item == unwanted.Value {
					p.note(fix.ID, "dropped %s", unwanted)
				}
				return nil, item == unwanted.Value
			})
		}
		if fix.Retry.Std != 0 && p.raiseStandard(fix.Retry.Std) {
			p.note(fix.ID, "raised the standard to C++%d", fix.Retry.Std)
		}
		if fix.Retry.Action == patches.OtherHost && p.repairs.Host != nil {
			p.note(fix.ID, "using %s (%s) for the files that fail with %s", p.Host, p.Host.CXX, p.build.Host)
		}
	}
}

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

// Has reports whether one of a kind's retries is taken up.
func (r Repairs) Has(id string, index int) bool {
	return slices.ContainsFunc(r.Fixes, func(fix Fix) bool { return fix.ID == id && fix.Index == index })
}
