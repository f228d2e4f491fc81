package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/setup"
	"nvshim/toolchains"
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

func installFlag() cli.Flag {
	return &cli.BoolFlag{Name: "install", DisableDefaultText: true, Usage: "download a toolkit or a gcc if none here fits [$" + setup.InstallOption + "]"}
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

// installMissing installs what a build's choice lacks, if --install allows it.
func installMissing(c *cli.Context, command []string) error {
	allowed, err := setup.Choose(environment(c), setup.InstallOption, "0", "1", "false", "true", "no", "yes", "off", "on")
	if err != nil || !slices.Contains([]string{"1", "true", "yes", "on"}, allowed) {
		return err
	}
	installer, err := newInstaller(c)
	if err != nil {
		return err
	}
	var notOffered []install.Toolchain
	var obstacle error
	// An installed toolkit states its own limits, so look again after each install.
	for done := map[install.Kind]bool{}; ; {
		found, err := setup.NewSurvey(installer.Store, setup.NewRequest(installer.Env, command))
		if err != nil {
			return err
		}
		build := buildOf(found, installer.Env.Get(setup.CUDAOption))
		build.NotOffered = notOffered
		missing, err := installer.Missing(build)
		if len(missing) == 0 || done[missing[0].Kind] {
			return settle(found, cmp.Or(err, obstacle))
		}
		_, obstacle = installOne(installer, missing[0])
		if lacking, ok := errors.AsType[install.NotOfferedError](obstacle); ok {
			shim.Say("%s", lacking.Cause)
			notOffered = append(notOffered, missing[0])
			continue
		}
		if obstacle != nil {
			return obstacle
		}
		done[missing[0].Kind] = true
	}
}

// settle lets a build go on without its cure, if it has a toolkit and a compiler to go on with.
func settle(found *setup.Survey, obstacle error) error {
	if obstacle == nil {
		return nil
	}
	if _, err := found.Choose(); err != nil {
		return obstacle
	}
	shim.Say("warning: going on with what is here: %v", obstacle)
	return nil
}

func buildOf(found *setup.Survey, cuda string) install.Build {
	return install.Build{
		Needs: found.Needs(), Hosts: found.Hosts, CUDA: cuda,
		Choose: func(toolkits []toolchains.Toolkit, hosts []toolchains.Host) (toolchains.Choice, error) {
			richer := *found
			richer.Toolkits, richer.Hosts = slices.Concat(found.Toolkits, toolkits), slices.Concat(found.Hosts, hosts)
			return richer.Choose()
		},
	}
}
