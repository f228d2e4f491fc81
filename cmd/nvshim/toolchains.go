package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/setup"
	"nvshim/toolchains"
)

func toolchainsCommand() *cli.Command {
	list := &cli.Command{
		Name:   "list",
		Usage:  "show the toolkits, host compilers and GPUs that are here",
		Flags:  append(optionFlags("gpus", "driver"), jsonFlag()),
		Action: listToolchains,
	}
	return &cli.Command{
		Name:        "toolchains",
		Usage:       "show what is here; install a toolkit or a gcc without root",
		Flags:       list.Flags,
		Action:      list.Action,
		Subcommands: []*cli.Command{list, installCommand()},
	}
}

func listToolchains(c *cli.Context) error {
	if _, err := operands(c, 0, 0); err != nil {
		return err
	}
	found, err := survey(c)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(found)
	}
	printSurvey(found)
	for _, warning := range found.Warnings {
		shim.Say("%s", warning)
	}
	return nil
}

func printSurvey(found *setup.Survey) {
	var toolkits, hosts, gpus [][]string
	for _, t := range found.Toolkits {
		archs := ""
		if len(t.Archs) > 0 {
			archs = fmt.Sprintf("%s to %s", t.Archs[0], t.Archs[len(t.Archs)-1])
		}
		toolkits = append(toolkits, []string{"CUDA " + t.Version.String(), archs, t.Limits.String(), t.Layout, t.Root})
	}
	for _, host := range found.Hosts {
		library := ""
		if !host.Glibc.IsZero() {
			library = "glibc " + host.Glibc.String()
		}
		if host.Family == toolchains.MSVC {
			library = host.Tools()
		}
		if !host.OldestCUDA.IsZero() {
			library += ", for CUDA " + host.OldestCUDA.String() + " and later"
		}
		hosts = append(hosts, []string{host.String(), library, host.CXX})
	}
	for _, gpu := range found.GPUs {
		gpus = append(gpus, []string{gpu.Arch.String(), gpu.Name})
	}
	if !found.Driver.IsZero() {
		gpus = append(gpus, []string{"driver", "CUDA " + found.Driver.String()})
	}
	printSection("Toolkits", toolkits, "none found")
	printSection("Host compilers", hosts, "none found")
	printSection("GPUs", gpus, "none found")
}
