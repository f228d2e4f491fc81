package shim

import (
	"runtime"

	"nvshim/patches"
	"nvshim/shim/headers"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/sources"
)

// attempt is a plan, and in time its result.
type attempt struct {
	rules.Plan
	*launch.Result
	repairs rules.Repairs
	copy    sources.Copy
	reach   *headers.Reach // set if the attempt goes through the cache
	aliases [][2]string    // see caching.Wrapped
}

func (c *Compile) plan(repairs rules.Repairs) (*attempt, error) {
	a := &attempt{repairs: repairs}
	var err error
	if c.isNVCC() {
		a.Plan, err = rules.ForNVCC(&c.setup.Build, c.machine, c.line, repairs)
	} else {
		a.Plan = rules.ForHost(c.dialect, &c.setup.Build, c.machine, c.line, repairs)
	}
	if err != nil {
		return nil, err
	}
	if err := c.patchSources(a); err != nil {
		return nil, err
	}
	return a, nil
}

func (c *Compile) facts(plan rules.Plan) patches.Facts {
	facts := patches.FactsOf(c.setup.Toolkit, plan.Host, runtime.GOOS)
	if facts.Tool = "host"; !c.isNVCC() {
		return facts
	}
	facts.Tool, facts.Arch = "nvcc", c.setup.Toolkit.DefaultArch().Version()
	if archs := plan.Virtuals(); len(archs) > 0 {
		facts.Arch = archs[0].Version()
	}
	return facts
}

// patchSources sends the attempt to a patched copy of its project, if a patch knows it.
func (c *Compile) patchSources(a *attempt) error {
	for _, source := range a.Line.Sources() {
		if a.copy.Dir != "" {
			break
		}
		root, found := sources.RootOf(source, c.setup.Markers)
		if !found {
			continue
		}
		var err error
		if a.copy, err = sources.Patch(c.machine.store, c.setup.View, root, c.facts(a.Plan), c.catalogue); err != nil {
			return err
		}
		a.Plan = a.UseCopy(a.copy.Counterpart)
		a.Changes = append(a.Changes, a.copy.Changes...)
	}
	return nil
}
