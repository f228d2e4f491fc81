package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim/doctor"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "show the GPUs, toolkits, compilers and torch: what clashes, and what to do",
		ArgsUsage:   "[BUILD_FOLDER]",
		Description: "nvshim doctor\nnvshim doctor --gpus 12.0 build",
		Flags:       append(optionFlags(), jsonFlag()),
		Action:      examine,
	}
}

func examine(c *cli.Context) error {
	folders, err := operands(c, 0, 1)
	if err != nil {
		return err
	}
	s, err := store.Open()
	if err != nil {
		return err
	}
	env := environment(c)
	request := setup.NewRequest(env, nil)
	request.Python = probe.DefaultPython(env)
	found, err := setup.NewSurvey(s, request)
	if err != nil {
		return err
	}
	report, err := doctor.Examine(found, env, strings.Join(folders, ""))
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(report)
	}
	printSurvey(found)
	printSection("Python", pythonRows(found.Python), "none found")
	var choice, clashes [][]string
	if report.Choice != nil {
		choice = choiceRows(*report.Choice, found.Target)
	}
	printSection("nvshim would choose", choice, "nothing: no build can work yet")
	for _, clash := range report.Clashes {
		id := paint(yellow, clash.ID)
		for line := range strings.SplitSeq(clash.Error(), "\n") {
			clashes, id = append(clashes, []string{id, line}), ""
		}
	}
	printSection("Clashes", clashes, paint(green, "none"))
	return nil
}

func pythonRows(python toolchains.Python) [][]string {
	if python.Executable == "" {
		return nil
	}
	rows := [][]string{{"python", python.Executable}}
	if !python.TorchCUDA.IsZero() {
		rows = append(rows, []string{"torch", fmt.Sprintf("%s, built with CUDA %s", python.Torch, python.TorchCUDA)})
	} else if python.Torch != "" {
		rows = append(rows, []string{"torch", python.Torch + ", built without CUDA"})
	}
	if !python.NVRTC.IsZero() {
		rows = append(rows, []string{"NVRTC", python.NVRTC.String()})
	}
	return rows
}
