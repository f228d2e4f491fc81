package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/doctor"
	"nvshim/shim/journal"
	"nvshim/shim/launch"
	"nvshim/shim/ledger"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// exitNotRun is what shells give for a command that they cannot find.
const exitNotRun = 127

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a build, or a program that compiles at run time, with everything set up",
		ArgsUsage: "-- COMMAND...",
		Description: `nvshim run -- cargo build --features cuda
nvshim run --gpus 8.6 --arch native -- pip install --no-build-isolation .
nvshim run --cuda 12.4 -- sh -c 'cmake -B build && cmake --build build'`,
		Flags:  append(optionFlags(), installFlag()),
		Action: run,
	}
}

func run(c *cli.Context) error {
	command := c.Args().Slice()
	if len(command) == 0 {
		return usageError(c, "run needs a command, as in: nvshim run -- cargo build")
	}
	if err := installMissing(c, command); err != nil {
		return err
	}
	b, err := prepare(c, command)
	if err != nil {
		return err
	}
	defer b.release()
	notes, finish := journal.Start(b.store)
	defer finish()
	cwd, _ := os.Getwd()
	env := b.MarkChecked(b.Apply(b.env)).With(journal.Variable, string(notes)).With(ledger.OriginVariable, cwd)

	command, redirected := b.Redirect(command)
	// The command itself may be nvcc, and must be found on the new PATH.
	_ = os.Setenv("PATH", env.Get("PATH"))
	program, err := exec.LookPath(command[0])
	if program == "" {
		shim.Say("cannot run the build: %v", err)
		return exit{Code: exitNotRun}
	}
	changes := slices.Concat(b.Changes, redirected, b.expire(command))
	status, err := launch.Build(launch.Command{Path: program, Args: command[1:], Env: env})
	if err != nil {
		return err
	}
	compiles := notes.Compiles()
	if !slices.ContainsFunc(compiles, func(compile journal.Compile) bool { return compile.NVCC || compile.Failed }) {
		changes = append(changes, b.whyNoNVCC(command, status.OK(), len(compiles) > 0)...)
	}
	if !status.Interrupted {
		changes = append(changes, b.GeneratorWarning(env, command, !status.OK() && len(compiles) == 0)...)
		for _, line := range journal.Summarize(changes, compiles, status.OK()) {
			shim.Say("%s", line)
		}
	}
	return exit(status)
}

// whyNoNVCC names the usual reasons why a build that should have called nvcc has not.
func (b *build) whyNoNVCC(command []string, succeeded, hostCompiled bool) []toolchains.Change {
	for _, folder := range ledger.Places(command) {
		if problem, found := doctor.Bypass(folder); found {
			return []toolchains.Change{problem.Warning()}
		}
	}
	switch {
	case succeeded && !hostCompiled && mayReuseWheel(command):
		return []toolchains.Change{{ID: staleID, Text: "nothing was compiled; to replace a wheel that was built earlier, add --no-cache-dir --force-reinstall --no-deps"}}
	case !succeeded && slices.Contains([]string{"make", "ninja"}, environ.ProgramName(command[0])):
		return []toolchains.Change{{ID: toolchains.ViewID, Text: "no call of nvcc came through nvshim; if the build names nvcc by its full path, make that " + b.View.NVCC()}}
	}
	return nil
}

// mayReuseWheel reports whether command is an install by pip or uv that can skip building.
func mayReuseWheel(command []string) bool {
	isPip := func(word string) bool { return strings.HasPrefix(environ.ProgramName(word), "pip") }
	return slices.ContainsFunc(command, isPip) && slices.Contains(command, "install") &&
		(!slices.Contains(command, "--no-cache-dir") || !slices.Contains(command, "--force-reinstall"))
}
