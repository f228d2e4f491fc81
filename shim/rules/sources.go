package rules

import (
	"path/filepath"

	"nvshim/shim/args"
)

// UseCopy returns the plan with a project's files taken from a patched copy.
// counterpart gives the copy's path for one of the project's.
func (p Plan) UseCopy(counterpart func(path string) (string, bool)) Plan {
	edit := planner{Plan: p}
	var origins args.Line
	edit.rewriteItems([]string{args.Input, "-I", "-isystem", "-include"}, func(name, path string) (args.Line, bool) {
		copied, found := counterpart(path)
		switch {
		case !found:
			return nil, false
		case name == args.Input:
			// An include such as "../x.h" may lead out of the copy.
			origins = append(origins, p.Dialect.Option("-I", filepath.Dir(path)))
			return args.Line{args.Word(args.Input, copied)}, true
		case name == "-include":
			return args.Line{p.Dialect.Option(name, copied)}, true
		}
		// The copy holds only source files, so the original stays behind it.
		return args.Line{p.Dialect.Option(name, copied), p.Dialect.Option(name, path)}, true
	})
	edit.add(origins...)
	edit.Line = args.LinkerLast(edit.Line)
	return edit.Plan
}
