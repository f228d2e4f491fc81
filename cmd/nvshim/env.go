package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/journal"
	"nvshim/shim/view"
	"nvshim/toolchains/environ"
)

func envCommand() *cli.Command {
	shell := "sh"
	if environ.Windows {
		shell = "powershell"
	}
	return &cli.Command{
		Name:  "env",
		Usage: "print the set-up as statements for a shell",
		Description: `eval "$(nvshim env --gpus 8.6)"
nvshim env --shell fish | source
nvshim env --shell powershell | Out-String | Invoke-Expression
nvshim env --shell cmd > nvshim-env.cmd && call nvshim-env.cmd
nvshim env --shell github >> "$GITHUB_ENV"`,
		Flags:  append(optionFlags(), jsonFlag(), &cli.StringFlag{Name: "shell", Value: shell, Usage: "sh, fish, powershell, cmd or github"}),
		Action: printEnv,
	}
}

func printEnv(c *cli.Context) error {
	if _, err := operands(c, 0, 0); err != nil {
		return err
	}
	shell, known := environ.ShellNamed(c.String("shell"))
	if !known {
		return usageError(c, "--shell takes sh, fish, powershell, cmd or github, not %q", c.String("shell"))
	}
	b, err := prepareLasting(c)
	if err != nil {
		return err
	}
	changed := b.Apply(b.env).Since(os.Environ())
	if c.Bool("json") {
		return printJSON(changed)
	}
	script, err := shell.Script(changed)
	if err != nil {
		return err
	}
	for _, line := range journal.Summarize(append(b.Changes, b.expire(nil)...), nil, true) {
		shim.Say("%s", line)
	}
	fmt.Print(script)
	return nil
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

func whichCommand() *cli.Command {
	return &cli.Command{
		Name:        "which",
		Usage:       "print a lasting path of a stand-in, for CUDACXX, NVCC, CXX and the like",
		ArgsUsage:   "nvcc|cl|c++",
		Description: `cmake -B build -DCMAKE_CUDA_COMPILER="$(nvshim which nvcc)" -DCMAKE_CXX_COMPILER="$(nvshim which c++)"`,
		Flags:       append(optionFlags(), jsonFlag()),
		Action:      which,
	}
}

func which(c *cli.Context) error {
	names, err := operands(c, 1, 1)
	if err != nil {
		return err
	}
	name := environ.ProgramName(names[0])
	if !shim.IsCompilerName(name) {
		return usageError(c, "which takes nvcc, cl, c++, g++, cc or gcc, not %q", name)
	}
	b, err := prepareLasting(c)
	if err != nil {
		return err
	}
	path := b.View.StandIn(name)
	if name == "nvcc" {
		path = b.View.NVCC()
	}
	if !environ.IsProgram(path) {
		return usageError(c, "there is no stand-in called %s on this system", name)
	}
	if c.Bool("json") {
		return printJSON(map[string]string{"path": path})
	}
	fmt.Println(path)
	return nil
}
