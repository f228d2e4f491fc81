package main

import (
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/journal"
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
