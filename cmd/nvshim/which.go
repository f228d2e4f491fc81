package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/toolchains/environ"
)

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
