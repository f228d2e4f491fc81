package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim/setup"
	"nvshim/toolchains/environ"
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
