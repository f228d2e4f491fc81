package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim/caching"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

type option struct{ name, usage string }

var options = []option{
	{"cuda", "use this toolkit: a `VERSION` or a folder"},
	{"host", "use this host `COMPILER`"},
	{"gpus", "the target GPUs in place of detection, as a `LIST` such as 7.5,8.6, or none"},
	{"driver", "the target driver's CUDA `VERSION` in place of detection"},
	{"arch", "`keep` what the build asks for, or build native code for the target GPUs only"},
	{"cache", "the compiler `CACHE`: auto, ccache, sccache or off"},
	{"skip", "repairs to leave out, as a list of `IDS`"},
	{"patches", "a `FOLDER` of your own patches"},
}

func variableOf(option string) string { return "NVSHIM_" + strings.ToUpper(option) }

// optionFlags returns the flags for the named options, or for all.
func optionFlags(names ...string) []cli.Flag {
	var flags []cli.Flag
	for _, o := range options {
		if len(names) == 0 || slices.Contains(names, o.name) {
			// The variable is not bound to the flag, because help would print its value.
			flags = append(flags, &cli.StringFlag{Name: o.name, Usage: fmt.Sprintf("%s [$%s]", o.usage, variableOf(o.name))})
		}
	}
	return flags
}

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

// environment returns the process's variables, with the command's flags in them
// and any earlier set-up undone.
func environment(c *cli.Context) environ.Env {
	env := setup.Undo(os.Environ())
	for _, o := range options {
		if c.IsSet(o.name) {
			env = env.With(variableOf(o.name), c.String(o.name))
		}
	}
	if c.IsSet("install") {
		env = env.With(setup.InstallOption, strconv.FormatBool(c.Bool("install")))
	}
	return setup.Anchor(env)
}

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
