package main

import (
	"github.com/urfave/cli/v2"

	"nvshim/shim/caching"
	"nvshim/shim/ledger"
	"nvshim/shim/setup"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// survey probes the machine as a build started with the command's options would find it.
func survey(c *cli.Context) (*setup.Survey, error) {
	s, err := store.Open()
	if err != nil {
		return nil, err
	}
	return setup.NewSurvey(s, setup.NewRequest(environment(c), nil))
}

// target returns the target GPUs and driver: those that the options name, or else this machine's.
func target(c *cli.Context) (toolchains.Target, error) {
	found, err := survey(c)
	if err != nil {
		return toolchains.Target{}, err
	}
	return found.Target, nil
}

// build is a resolved set-up, with the environment that it was resolved in.
type build struct {
	*setup.Resolution
	store store.Store
	env   environ.Env
	// release ends this process's claim on the view.
	release func()
}

// prepare makes the choices for a command, and claims their view against `nvshim clean`.
func prepare(c *cli.Context, command []string) (*build, error) {
	b := &build{env: environment(c)}
	_, err := caching.Find(b.env)
	if err != nil {
		return nil, err
	}
	if b.store, err = store.Open(); err != nil {
		return nil, err
	}
	for {
		if b.Resolution, err = setup.Resolve(b.store, setup.NewRequest(b.env, command)); err != nil {
			return nil, err
		}
		if b.release, err = store.Share(store.InUse(string(b.View))); err != nil || environ.IsProgram(b.View.NVCC()) {
			return b, err
		}
		b.release() // clean came between the two steps
	}
}

// prepareLasting is prepare for a view whose path the user will keep.
func prepareLasting(c *cli.Context) (*build, error) {
	b, err := prepare(c, nil)
	if err != nil {
		return nil, err
	}
	defer b.release()
	return b, view.Pin(b.View)
}

// staleID names the notes about output of an earlier build.
const staleID = "stale-output"

// expire makes the command rebuild what was made under another plan.
func (b *build) expire(command []string) []toolchains.Change {
	var changes []toolchains.Change
	for _, folder := range ledger.Expire(b.store, b.View.Name(), b.env, command) {
		changes = append(changes, toolchains.Change{ID: staleID, Text: "marked the CUDA objects in " + folder + " out of date, since they were built under another plan"})
	}
	return changes
}
