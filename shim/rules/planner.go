package rules

import (
	"fmt"
	"slices"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

type planner struct {
	Plan
	build    *Build
	world    World
	repairs  Repairs
	recorded map[toolchains.Change]bool
}

func newPlanner(dialect args.Dialect, build *Build, world World, line args.Line, repairs Repairs) *planner {
	return &planner{Plan{Dialect: dialect, Line: line, Phase: dialect.Phase(line), Host: build.Host}, build, world, repairs, map[toolchains.Change]bool{}}
}

func (p *planner) allows(id string) bool { return !slices.Contains(p.build.Skip, id) }

func (p *planner) record(change toolchains.Change) {
	if !p.recorded[change] {
		p.recorded[change], p.Changes = true, append(p.Changes, change)
	}
}

func (p *planner) note(id, format string, values ...any) {
	p.record(toolchains.Change{ID: id, Text: fmt.Sprintf(format, values...)})
}

func (p *planner) noteRoutine(id, format string, values ...any) {
	p.record(toolchains.Change{ID: id, Text: fmt.Sprintf(format, values...), Routine: true})
}

func (p *planner) warn(id, format string, values ...any) {
	p.record(toolchains.Change{ID: id, Text: fmt.Sprintf(format, values...), Warning: true})
}

// add appends those of the arguments that the line lacks, and reports whether there were any.
func (p *planner) add(more ...args.Arg) bool {
	before := len(p.Line)
	for _, arg := range more {
		if !slices.ContainsFunc(p.Line, func(old args.Arg) bool { return old.Name == arg.Name && old.Value == arg.Value }) {
			p.Line = p.Line.With(arg)
		}
	}
	return len(p.Line) > before
}

// rewriteItems edits, one by one, the values of the options with one of the names.
func (p *planner) rewriteItems(names []string, edit func(name, item string) (args.Line, bool)) {
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		if !arg.Is(names...) {
			return nil, false
		}
		items := p.Dialect.Items(arg)
		if len(items) == 1 {
			return edit(arg.Name, items[0])
		}
		var line args.Line
		anyChanged := false
		for _, item := range items {
			replacement, changed := edit(arg.Name, item)
			if !changed {
				replacement = args.Line{p.Dialect.Option(arg.Name, item)}
			}
			line, anyChanged = append(line, replacement...), anyChanged || changed
		}
		return line, anyChanged
	})
}
