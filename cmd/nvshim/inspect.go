package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim/inspect"
	"nvshim/toolchains"
)

func inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "say whether a binary, PTX, wheel or folder runs on the target GPUs",
		ArgsUsage: "FILE",
		Description: `Exits 0 if all of its GPU code runs on every target GPU, and 1 if not.

   nvshim inspect --gpus 7.5,12.0 --driver 12.8 dist/ops.whl
   nvshim inspect --kernel cast_f32_bf16 target/release/app`,
		Flags: append(optionFlags("gpus", "driver"), jsonFlag(),
			&cli.StringFlag{Name: "kernel", Usage: "judge only the kernels of this mangled or plain `NAME`"}),
		Action: inspectPath,
	}
}

type inspection struct {
	Target toolchains.Target `json:"target"`
	// Runs is true when there is GPU code, and no target GPU lacks any of it.
	Runs     bool              `json:"runs"`
	Verdicts []inspect.Verdict `json:"verdicts"`
	Kernels  []inspect.Kernel  `json:"kernels,omitempty"`
	Similar  []string          `json:"similar_kernels,omitempty"`
	Unread   int               `json:"unread_images,omitempty"`
	Files    []inspectedFile   `json:"files"`
}

type inspectedFile struct {
	inspect.File
	Verdicts []inspect.Verdict `json:"verdicts"`
}

func inspectPath(c *cli.Context) error {
	paths, err := operands(c, 1, 1)
	if err != nil {
		return err
	}
	if c.IsSet("kernel") && strings.TrimSpace(c.String("kernel")) == "" {
		return usageError(c, "--kernel needs a name")
	}
	target, err := target(c)
	if err != nil {
		return err
	}
	contents, err := inspect.Read(paths[0], c.String("kernel"))
	if err != nil {
		return err
	}
	files := contents.Relevant()
	report := inspection{
		Target: target, Verdicts: contents.Judge(files, target), Files: []inspectedFile{},
		Kernels: inspect.Kernels(files), Similar: contents.Similar, Unread: contents.Unread(),
	}
	for _, file := range files {
		report.Files = append(report.Files, inspectedFile{file, contents.Judge([]inspect.File{file}, target)})
	}
	report.Runs = len(files) > 0 && !slices.ContainsFunc(report.Verdicts, fallsShort)
	if !report.Runs {
		err = errFailed
	}
	switch {
	case c.Bool("json"):
		return cmp.Or(printJSON(report), err)
	case len(contents.Files) == 0:
		fmt.Printf("nvshim: %s holds no GPU code\n", paths[0])
	case len(files) == 0:
		fmt.Printf("nvshim: %s has no kernel called %s\n", paths[0], contents.Kernel)
		if len(report.Similar) > 0 {
			fmt.Println("Similar names:", printable(strings.Join(report.Similar, ", ")))
		}
	default:
		report.print(paths[0])
	}
	if report.Unread > 0 {
		fmt.Printf("Images that could not be searched whole for kernels: %d\n", report.Unread)
	}
	return err
}

func fallsShort(verdict inspect.Verdict) bool { return verdict.Runs != inspect.Yes }
