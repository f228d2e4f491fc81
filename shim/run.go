package shim

import (
	"cmp"
	"slices"
	"strconv"

	"nvshim/patches"
	"nvshim/shim/admission"
	"nvshim/shim/args"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/toolchains"
)

const memoryID = "out-of-memory"

// run runs one attempt, holding its output back. One that dies for lack of
// memory is run once more, alone.
func (c *Compile) run(a *attempt) error {
	a.Changes = append(a.Changes, c.speedUp(a)...)
	if err := c.runAdmitted(a, false); err != nil || !c.ranOutOfMemory(a) {
		return err
	}
	a.Changes = append(a.Changes, toolchains.Change{ID: memoryID, Text: "compiled again, alone, what had run out of memory"})
	a.Line = a.Line.Without("-t", "-split-compile", "-split-compile-extended")
	return c.runAdmitted(a, true)
}

func (c *Compile) ranOutOfMemory(a *attempt) bool {
	if a.OK() || a.Interrupted || len(a.Line.Sources()) == 0 {
		return false
	}
	catalogue, _ := c.catalogue()
	kind := catalogue.Find(memoryID)
	if kind == nil {
		return false
	}
	_, shows := patches.Evidence(kind.Symptoms, linesOf(a.Result))
	return shows || a.Killed()
}

func (c *Compile) runAdmitted(a *attempt, alone bool) (err error) {
	sources := a.Line.Sources()
	if len(sources) == 0 || a.Phase < args.PTX {
		a.Result, err = launch.Capture(c.command(a.Line))
		return err
	}
	history := admission.HistoryOf(c.machine.store, sources[0], a.Line.Values("-I", "-isystem"))
	request := admission.Request{Memory: history.Estimate(), Threads: c.usefulThreads(a.Plan), MinThreads: askedThreads(a.Plan), Alone: alone}
	if slices.Contains(c.setup.Skip, memoryID) {
		request.Memory = 1
	}
	slot := admission.QueueIn(c.machine.store).Admit(request, c.machine.env)
	defer slot.Release()

	var extra args.Line
	if slot.Threads > 1 && request.Threads > 1 {
		extra = args.Split(args.NVCC, "--threads="+strconv.Itoa(slot.Threads))
	}
	if err = c.runCached(a, extra); err == nil {
		history.Learn(request.Memory, a.PeakMemory)
	}
	return err
}

// usefulThreads returns how many threads nvcc could keep busy, if it is nvshim's to say.
func (c *Compile) usefulThreads(plan rules.Plan) int {
	// With threads, nvcc's device link has a race.
	if !c.isNVCC() || plan.Phase < args.Fatbin || plan.Phase.Links() || plan.Line.Has("-t") || len(plan.Line.CUDASources()) == 0 ||
		c.setup.Toolkit.Version.Less(toolchains.V(11, 2)) || slices.Contains(c.setup.Skip, rules.ThreadsID) {
		return 1
	}
	return len(plan.Archs())
}

// askedThreads returns how many threads the build's own --threads makes nvcc use.
func askedThreads(plan rules.Plan) int {
	threads, err := strconv.Atoi(plan.Line.Value("-t"))
	if err != nil {
		return 1
	}
	return min(cmp.Or(threads, len(plan.Archs())), len(plan.Archs()))
}

// speedUp lists what is added when the attempt runs, and leaves its output as it is.
func (c *Compile) speedUp(a *attempt) (changes []toolchains.Change) {
	if c.usefulThreads(a.Plan) > 1 {
		changes = append(changes, toolchains.Change{ID: rules.ThreadsID, Text: "added --threads, as far as cores and memory are free"})
	}
	return append(changes, c.chooseCaching(a)...)
}
