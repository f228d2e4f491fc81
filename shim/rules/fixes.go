package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/lists"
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
		if added = lists.Where(added, func(arg args.Arg) bool { return p.add(arg) }); len(added) > 0 {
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

// Has reports whether one of a kind's retries is taken up.
func (r Repairs) Has(id string, index int) bool {
	return slices.ContainsFunc(r.Fixes, func(fix Fix) bool { return fix.ID == id && fix.Index == index })
}
