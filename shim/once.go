package shim

import (
	"os"
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/journal"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/toolchains/probe"
)

// canRepeat reports whether a first attempt could be thrown away unseen.
func (c *Compile) canRepeat(plan rules.Plan) bool {
	isPipe := func(input string) bool {
		return strings.HasPrefix(input, "/dev/fd/") || strings.HasPrefix(input, "/proc/") || input == "/dev/stdin"
	}
	isProbe := plan.Line.Has("-v") && plan.Phase == args.Link && !slices.ContainsFunc(plan.Line.Values(args.Input), func(input string) bool { return c.machine.Exists(input) })
	return plan.Phase != args.Query && !isProbe && !plan.Line.Has("-dryrun", "-run", "-clean") &&
		!slices.ContainsFunc(plan.Line.Values(args.Input), isPipe)
}

func (c *Compile) runOnce(a *attempt) (launch.Status, error) {
	command := c.command(a.Line)
	if a.Line.Has("-run") {
		// The program that nvcc runs belongs to the build.
		command.Env = command.Env.Without(probe.CallersVariable)
	}
	if len(a.Changes) > 0 {
		c.report(journal.Compile{Changes: a.Changes})
	}
	if a.Line.Has("-code-ls") && c.machine.env.Get("CARGO_PKG_NAME") != "" {
		return c.listCodeForCargo(command)
	}
	if len(c.spilled) > 0 {
		return launch.Build(command)
	}
	return launch.Status{}, launch.Replace(command)
}

// listCodeForCargo adds the target GPUs that are too new to --list-gpu-code.
// bindgen_cuda stops at one that is missing, though nvshim may be able to serve it.
func (c *Compile) listCodeForCargo(command launch.Command) (launch.Status, error) {
	status, err := launch.Build(command)
	for _, gpu := range c.setup.Target.GPUs {
		if status.OK() && c.setup.Toolkit.Predates(gpu) {
			_, _ = os.Stdout.WriteString(gpu.String() + "\n")
		}
	}
	return status, err
}
