package shim

import (
	"nvshim/shim/args"
	"nvshim/shim/diagnose"
	"nvshim/shim/journal"
	"nvshim/shim/ledger"
	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// finish shows the attempt that counts, and deals with its outputs.
func (c *Compile) finish(a *attempt) error {
	edit := a.realPaths()
	if edit == nil {
		edit = c.linkerForCMake(a)
	}
	a.Show(edit)
	report := journal.Compile{Changes: a.Changes, Seconds: a.Seconds}
	report.Elsewhere = a.Seconds * a.ShareElsewhere(c.setup.Target.GPUs)
	defer func() { c.report(report) }()
	if !a.OK() {
		report.Failed, report.Problems = true, c.advise(a)
		return nil
	}
	outputs := a.Outputs()
	if a.Phase < args.Link {
		ledger.Record(c.machine.store, c.machine.env, c.setup.View.Name(), outputs)
	}
	for _, fix := range a.repairs.Fixes {
		if fix.Retry.Reuse {
			c.journal.Teach(journal.Lesson{ID: fix.ID, Index: fix.Index, NVCC: c.isNVCC()})
		}
	}
	if err := a.mendDependencyFile(); err != nil {
		return err
	}
	warnings, err := c.lowerPTX(a)
	report.Changes = append(report.Changes, warnings...)
	return err
}

// report leaves changes to the run's summary. With no run, only warnings are shown.
func (c *Compile) report(report journal.Compile) {
	isProbe := cmakeProbeOf(c.line) != ""
	report.Changes = lists.Except(report.Changes, func(change toolchains.Change) bool { return change.Routine || isProbe })
	if report.NVCC = c.isNVCC(); c.journal != "" {
		c.journal.Record(report)
		return
	}
	for _, change := range report.Changes {
		if change.Warning && !c.line.Has("-v", "-dryrun") {
			Say("%s", change)
		}
	}
}

// advise follows the compiler's error with its root cause, where the catalogue knows it.
func (c *Compile) advise(a *attempt) []toolchains.Problem {
	catalogue, _ := c.catalogue()
	findings, _ := diagnose.Log(a.Output(), catalogue)
	// Callers parse what -E prints.
	if a.Interrupted || a.Phase == args.Preprocess || len(findings) == 0 || catalogue.Find(findings[0].ID).FollowOn {
		return nil
	}
	problem := toolchains.Problem{ID: findings[0].ID, Cause: findings[0].Cause, Cure: findings[0].Cure}
	Say("%s", problem.Labelled())
	return []toolchains.Problem{problem}
}
