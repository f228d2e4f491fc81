package shim

import (
	"slices"

	"nvshim/shim/rules"
	"nvshim/toolchains"
)

// maxRetries bounds the attempts that follow a failed one.
const maxRetries = 8

// firstPlan plans the call, and checks any lowering that the plan rests on.
func (c *Compile) firstPlan() (*attempt, error) {
	a, err := c.plan(c.repairs)
	if err != nil {
		return nil, err
	}
	return c.verify(a)
}

// tryUntilDone returns the attempt that succeeded, or else the one whose error
// the user must act on.
func (c *Compile) tryUntilDone(first *attempt) (*attempt, error) {
	if learned := c.withLessons(first); learned != nil {
		if err := c.run(learned); err != nil || learned.OK() || learned.Interrupted {
			return learned, err
		}
	}
	failed, err := c.repair(first)
	if err != nil || failed.OK() || failed.Interrupted || !first.Optional {
		return failed, err
	}
	// The code may not compile for an architecture that nvshim brought in.
	repairs := first.repairs
	repairs.AsAsked = true
	asked, err := c.plan(repairs)
	if err == nil {
		asked, err = c.verify(asked)
	}
	if err == nil {
		asked, err = c.repair(asked)
	}
	if err != nil || !asked.OK() && !asked.Interrupted {
		return failed, nil //nolint:nilerr // the first failure is the one to show
	}
	asked.Changes = append(asked.Changes, toolchains.Change{
		ID: "no-kernel-image", Warning: true, Text: "some code does not compile for the target GPUs, and was built only as the build asked",
	})
	return asked, nil
}

// withLessons plans the call with the repairs that the build's other files needed.
func (c *Compile) withLessons(first *attempt) *attempt {
	repairs := first.repairs
	for _, lesson := range c.journal.Lessons() {
		catalogue, _ := c.catalogue()
		kind := catalogue.Find(lesson.ID)
		if kind == nil || lesson.NVCC != c.isNVCC() || lesson.Index >= len(kind.Retries) || repairs.Has(lesson.ID, lesson.Index) {
			continue
		}
		if retry := kind.Retries[lesson.Index]; len(c.line.Sources()) > 0 && retry.When.Holds(c.facts(first.Plan)) {
			repairs.Fixes = append(repairs.Fixes, rules.Fix{ID: lesson.ID, Index: lesson.Index, Retry: retry})
		}
	}
	if len(repairs.Fixes) == 0 {
		return nil
	}
	learned, _ := c.plan(repairs)
	return learned
}

// repair runs an attempt, and then one more for as long as its failure suggests something new.
func (c *Compile) repair(a *attempt) (*attempt, error) {
	if err := c.run(a); err != nil {
		return nil, err
	}
	shown := a
	for range maxRetries {
		if a.OK() && !c.willFailToLink(a) || a.Interrupted || a.Signal != 0 {
			return a, nil
		}
		repairs, symptoms, err := c.nextRepairs(a)
		if err != nil {
			return nil, err
		}
		next, _ := c.plan(repairs)
		if next == nil || slices.Equal(next.Line.Words(), a.Line.Words()) {
			break
		}
		if err := c.run(next); err != nil {
			return nil, err
		}
		// A retry that cured nothing would only confuse.
		lines := linesOf(next.Result)
		if shown.OK() && !next.OK() && !next.Interrupted {
			return shown, c.run(shown) // the failed retry has removed its output
		}
		if a = next; slices.ContainsFunc(symptoms, func(line string) bool { return !slices.Contains(lines, line) }) || a.OK() || a.Interrupted {
			shown = a
		}
	}
	return shown, nil
}
