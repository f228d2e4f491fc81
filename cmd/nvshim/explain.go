package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

func explainCommand() *cli.Command {
	return &cli.Command{
		Name:        "explain",
		Usage:       "show the command that would run, and each change with its reason",
		ArgsUsage:   "-- nvcc|cl|c++ ARGS...",
		Description: "nvshim explain --gpus 7.5 -- nvcc -c -arch=sm_80 kernel.cu",
		Flags:       append(optionFlags(), jsonFlag()),
		Action:      explain,
	}
}

func explain(c *cli.Context) error {
	command := c.Args().Slice()
	if len(command) == 0 || !shim.IsCompilerName(environ.ProgramName(command[0])) {
		return usageError(c, "explain needs a compiler's command, as in: nvshim explain -- nvcc -c kernel.cu")
	}
	b, err := prepare(c, command)
	if err != nil {
		return err
	}
	defer b.release()
	name := environ.ProgramName(command[0])
	compile, err := shim.NewCompile(b.store, &b.Setup, b.Apply(b.env), name, name, command[1:])
	if err != nil {
		return err
	}
	explanation, err := compile.Explain()
	if err != nil {
		return err
	}
	explanation.Changes = slices.Concat([]toolchains.Change{}, b.Changes, explanation.Changes)
	if c.Bool("json") {
		return printJSON(struct {
			shim.Explanation
			Toolkit toolchains.Toolkit `json:"toolkit"`
			Host    toolchains.Host    `json:"host"`
			Target  toolchains.Target  `json:"target"`
			View    string             `json:"view"`
		}{explanation, b.Choice.Toolkit, b.Choice.Host, b.Target, string(b.View)})
	}
	printSection("Set-up", append(choiceRows(b.Choice, b.Target), []string{"view", string(b.View)}), "")
	fmt.Printf("%s\n  %s\n", paint(bold, "Command"), environ.Join(explanation.Command))
	var rows [][]string
	for _, change := range explanation.Changes {
		if change.Warning {
			change.Text = "warning: " + change.Text
		}
		rows = append(rows, []string{change.ID, change.Text})
	}
	printSection("Changes", rows, "none")
	return nil
}

func choiceRows(choice toolchains.Choice, target toolchains.Target) [][]string {
	host, gpus := "none", "no GPU is known"
	if choice.Host.CXX != "" {
		host = fmt.Sprintf("%s at %s", choice.Host, choice.Host.CXX)
	}
	if len(target.GPUs) > 0 {
		gpus = toolchains.ListArchs(target.GPUs)
	}
	if !target.Driver.IsZero() {
		gpus += ", with a CUDA " + target.Driver.String() + " driver"
	}
	return [][]string{
		{"toolkit", fmt.Sprintf("%s in %s", choice.Toolkit, choice.Toolkit.Root)},
		{"host", host},
		{"target", gpus},
	}
}
