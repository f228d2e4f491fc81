package install

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

const licence = "https://docs.nvidia.com/cuda/eula/"

// Installer installs with the package tools that Env leads to.
type Installer struct {
	Store store.Store
	Env   environ.Env
	// Say prints a message, and Progress takes what the package tool prints.
	Say      func(format string, values ...any)
	Progress io.Writer
}

// Result describes a complete install.
type Result struct {
	Toolchain string `json:"toolchain"`
	Root      string `json:"root"`
	Bytes     int64  `json:"bytes"`
	// Tool is the package tool that ran. It is empty if the toolchain was there.
	Tool string `json:"tool,omitempty"`
	// LeftOut lists the packages that the channel lacks for this release.
	LeftOut []string `json:"left_out,omitempty"`
}

// source is a package tool.
type source interface {
	fmt.Stringer
	// fetch installs the job's toolchain and returns its root.
	fetch(j *job) (root string, err error)
}

// sourceOf picks the tool for t, or says what is missing.
func (in Installer) sourceOf(t Toolchain) (source, error) {
	if tool, found := findConda(in.Env); found {
		return tool, nil
	}
	problem := &toolchains.Problem{
		Cause: fmt.Sprintf("%s comes from conda-forge, and none of micromamba, mamba, conda and pixi is on PATH", t),
		Cure:  "Put one there: micromamba is a single file and needs no root.",
	}
	if t.Kind == GCC {
		return nil, problem
	}
	tool, found := findPip(in.Env)
	switch {
	case found && !t.Version.Less(firstWheels):
		return tool, nil
	case found:
		problem.Cause += fmt.Sprintf("; NVIDIA's wheels hold nvcc only from CUDA %s on", firstWheels)
		problem.Cure += "\nThe nearest release that " + tool.String() + " can install: " + Toolchain{CUDA, firstWheels}.command()
	case !t.Version.Less(firstWheels):
		problem.Cause += "; nor is pip or uv, for NVIDIA's wheels"
	}
	return nil, problem
}

func (in Installer) folder(t Toolchain) (string, error) {
	parent, err := probe.InstallsDir(in.Store)
	return filepath.Join(parent, string(t.Kind)+"-"+t.release()), err
}

// installed returns t's root, if its install is complete and still holds the compiler.
func (in Installer) installed(t Toolchain) (string, bool) {
	dir, err := in.folder(t)
	if err != nil {
		return "", false
	}
	root, complete := probe.InstalledRoot(dir)
	if complete && t.Kind == GCC {
		return root, environ.IsProgram(filepath.Join(root, "bin", "g++"))
	}
	_, found := in.prober().NVCCAt(root)
	return root, complete && found
}

func (in Installer) prober() *probe.Prober { return &probe.Prober{Store: in.Store, Env: in.Env} }

// Check says why t cannot be installed here, without downloading anything.
func (in Installer) Check(t Toolchain) (err error) {
	if _, there := in.installed(t); !there {
		_, err = in.sourceOf(t)
	}
	return err
}

// Install makes sure that t is in the store. A conda prefix cannot be renamed,
// so it is made in place under a lock, and counts once its marker is written.
func (in Installer) Install(t Toolchain) (Result, error) {
	result := Result{Toolchain: t.String()}
	dir, err := in.folder(t)
	if err != nil {
		return result, err
	}
	Sweep(in.Store)
	unlock, free := store.TryLock(dir)
	if !free {
		in.Say("waiting for another install of %s", t)
		if unlock, err = store.Lock(dir); err != nil {
			return result, err
		}
	}
	defer unlock()
	root, there := in.installed(t)
	if result.Root = root; !there {
		if err := in.fill(t, dir, &result); err != nil {
			return result, err
		}
	}
	result.Bytes = store.SizeOf(dir)
	return result, nil
}

// Sweep removes what killed installs have left.
func Sweep(s store.Store) {
	parent, err := probe.InstallsDir(s)
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		dir := filepath.Join(parent, strings.TrimSuffix(entry.Name(), store.PartialSuffix))
		// Only a folder that an install has made has a lock.
		unfinished := func() bool { return probe.Exists(dir+store.LockSuffix) && !probe.Exists(dir, probe.InstalledMarker) }
		if !unfinished() {
			continue
		}
		if unlock, idle := store.TryLock(dir); idle {
			if unfinished() {
				_ = store.RemoveDir(dir)
			}
			unlock()
		}
	}
}

func (in Installer) fill(t Toolchain, dir string, result *Result) (err error) {
	tool, err := in.sourceOf(t)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	j := &job{Installer: in, ctx: ctx, toolchain: t, dir: dir}
	defer func() {
		if err != nil {
			_ = store.RemoveDir(dir)
		}
		if err != nil && ctx.Err() != nil {
			err = &toolchains.Problem{Cause: fmt.Sprintf("the install of %s was interrupted, and nothing of it is kept", t)}
		}
	}()
	if err := store.RemoveDir(dir); err != nil {
		return err
	}
	// The umask must not leave a folder that probing would distrust.
	if err := os.MkdirAll(j.scratch("tmp"), 0o755); err != nil {
		return err
	}
	j.announce(tool)
	root, err := tool.fetch(j)
	if err != nil {
		return err
	}
	// What follows proves that the toolchain stands without the package cache.
	if err := j.removeScratch(); err != nil {
		return err
	}
	if t.Kind == GCC {
		root, err = j.adoptGCC(root)
	} else {
		err = j.checkToolkit(root)
	}
	if err != nil {
		return fmt.Errorf("%s from %s does not work on this machine: %w", t, tool, err)
	}
	result.Root, result.Tool, result.LeftOut = root, tool.String(), j.leftOut
	return store.WriteFile(filepath.Join(dir, probe.InstalledMarker), []byte(root))
}

func (j *job) announce(tool source) {
	if j.toolchain.Kind == GCC {
		j.Say("installing %s with %s into %s\nthis downloads about 0.2 GB and takes about 1 GB", j.toolchain, tool, j.dir)
		return
	}
	j.Say("installing %s with %s into %s\nthis downloads about 1 to 2 GB and takes 2 to 3 GB\nNVIDIA's licence applies to it: %s", j.toolchain, tool, j.dir, licence)
}

func (j *job) checkToolkit(root string) error {
	prober := j.prober()
	nvcc, found := prober.NVCCAt(root)
	if !found {
		return fmt.Errorf("there is no nvcc in %s", root)
	}
	toolkit, err := prober.Toolkit(nvcc)
	if err == nil && toolkit.Version.Release() != j.toolchain.Version {
		return fmt.Errorf("its nvcc is that of %s", toolkit)
	}
	return err
}
