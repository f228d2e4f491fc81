package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"nvshim/shim"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/install"
)

func installFlag() cli.Flag {
	return &cli.BoolFlag{Name: "install", DisableDefaultText: true, Usage: "download a toolkit or a gcc if none here fits [$" + setup.InstallOption + "]"}
}

// installMissing installs what a build's choice lacks, if --install allows it.
func installMissing(c *cli.Context, command []string) error {
	allowed, err := setup.Choose(environment(c), setup.InstallOption)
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
