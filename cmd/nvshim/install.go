package main

import (
	"fmt"
	"math"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/toolchains/install"
	"nvshim/toolchains/store"
)

func installCommand() *cli.Command {
	return &cli.Command{
		Name:      "install",
		Usage:     "install a toolkit or a gcc into nvshim's own folder",
		ArgsUsage: "cuda@RELEASE|gcc@MAJOR...",
		Description: `Takes them from conda-forge with micromamba, mamba, conda or pixi. Without one of
those, it takes CUDA 13 and newer from NVIDIA's wheels with pip or uv.

   nvshim toolchains install cuda@12.4 gcc@13`,
		Flags:  []cli.Flag{jsonFlag()},
		Action: installToolchains,
	}
}

func newInstaller(c *cli.Context) (install.Installer, error) {
	s, err := store.Open()
	// Standard output belongs to the build, or to --json.
	return install.Installer{Store: s, Env: environment(c), Say: shim.Say, Progress: os.Stderr}, err
}

func installToolchains(c *cli.Context) error {
	names, err := operands(c, 1, math.MaxInt)
	if err != nil {
		return err
	}
	installer, err := newInstaller(c)
	if err != nil {
		return err
	}
	// A mistake in the last name must not wait for the first one's download.
	wanted := make([]install.Toolchain, len(names))
	for i, name := range names {
		if wanted[i], err = install.Parse(name); err == nil {
			err = installer.Check(wanted[i])
		}
		if err != nil {
			return err
		}
	}
	results := make([]install.Result, len(wanted))
	for i, toolchain := range wanted {
		if results[i], err = installOne(installer, toolchain); err != nil {
			return err
		}
	}
	if c.Bool("json") {
		return printJSON(results)
	}
	return nil
}

func installOne(installer install.Installer, toolchain install.Toolchain) (install.Result, error) {
	result, err := installer.Install(toolchain)
	if err != nil {
		return result, err
	}
	if len(result.LeftOut) > 0 {
		shim.Say("warning: %s lacks %s, which %s could not supply", toolchain, strings.Join(result.LeftOut, ", "), result.Tool)
	}
	state := "installed"
	if result.Tool == "" {
		state = "already installed"
	}
	shim.Say("%s is %s in %s (%s)", toolchain, state, result.Root, gigabytes(result.Bytes))
	return result, nil
}

func gigabytes(bytes int64) string { return fmt.Sprintf("%.1f GB", float64(bytes)/1e9) }
