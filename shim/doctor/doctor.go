// Package doctor finds what clashes on a machine, before any build has failed.
package doctor

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"nvshim/patches"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

const useRun = "Put `nvshim run --` before the build."

// Report is the machine, what nvshim would choose on it, and what clashes.
type Report struct {
	*setup.Survey
	// Choice is nil when no build could work.
	Choice  *toolchains.Choice   `json:"choice"`
	Clashes []toolchains.Problem `json:"clashes"`
}

// Examine checks the surveyed machine, and a build folder unless that is "".
func Examine(survey *setup.Survey, env environ.Env, folder string) (Report, error) {
	r := Report{Survey: survey, Clashes: []toolchains.Problem{}}
	for _, warning := range survey.Warnings {
		r.add(warning.ID, "", "%s", warning.Text)
	}
	r.checkVariables(env)
	r.checkTorch()
	choice, err := survey.Choose()
	if problem, ok := errors.AsType[*toolchains.Problem](err); ok && !problem.BadInput {
		r.Clashes = append(r.Clashes, *problem)
		return r, nil
	} else if err != nil {
		return r, err
	}
	r.Choice = &choice
	for _, change := range choice.Changes {
		if change.Warning {
			r.add(change.ID, "", "%s", change.Text)
		} else {
			r.add(change.ID, useRun, "a plain build fails; nvshim is %s", change.Text)
		}
	}
	r.Clashes = append(r.Clashes, choice.Faults...)
	r.checkHeaders()
	r.checkDriver()
	if folder != "" {
		err = r.checkFolder(folder)
	}
	return r, err
}

func (r *Report) add(id, cure, format string, values ...any) {
	r.Clashes = append(r.Clashes, toolchains.Problem{ID: id, Cause: fmt.Sprintf(format, values...), Cure: cure})
}

// checkVariables finds callers that would each pick another toolkit.
func (r *Report) checkVariables(env environ.Env) {
	prober := probe.Prober{Env: env}
	for _, name := range probe.RootVariables {
		if _, found := prober.NVCCAt(env.Get(name)); !found && env.Get(name) != "" {
			r.add("toolkit-not-found", fmt.Sprintf("Unset %s. %s", name, useRun), "%s names %s, which holds no nvcc", name, env.Get(name))
		}
	}
	onPath, _ := env.Find("nvcc", probe.IsReal)
	first, err := r.ToolkitOf(onPath)
	for _, toolkit := range r.Toolkits {
		if err == nil && toolkit.NamedByUser() && toolkit.Source != "PATH" && toolkit.NVCC != first.NVCC {
			r.add("mixed-toolkits", useRun, "%s names %s, but the nvcc on PATH is %s's in %s", toolkit.Source, toolkit, first, first.Root)
		}
	}
}

func (r *Report) checkTorch() {
	python := r.Python
	switch {
	case python.Torch == "":
	case python.TorchCUDA.IsZero():
		r.add("torch-cuda-mismatch", "Install a CUDA build of torch.", "torch %s was built without CUDA, so it cannot build CUDA extensions", python.Torch)
	case !r.Target.RunsRelease(python.TorchCUDA):
		r.add("driver-too-old", fmt.Sprintf("Update the driver, or install a torch built with CUDA %d.", r.Target.Driver.Major),
			"torch was built with CUDA %s, which the CUDA %s driver cannot run", python.TorchCUDA, r.Target.Driver)
	}
}

// checkHeaders lists the header patches without which a build fails here.
func (r *Report) checkHeaders() {
	toolkit := r.Choice.Toolkit
	facts := patches.FactsOf(toolkit, r.Choice.Host, runtime.GOOS)
	for _, kind := range r.Catalogue {
		if kind.EditsToolkit() && kind.When.Holds(facts) && kind.IsNotable(facts) {
			r.add(kind.ID, useRun, "%s", kind.Cause)
		}
	}
	if nvrtc := r.Python.NVRTC; toolkit.Version.Release().Less(nvrtc) {
		r.add("nvrtc-newer-than-headers", "Start such programs with `nvshim run --`.",
			"Python's NVRTC %s is newer than %s's headers, which can fail programs that compile at run time", nvrtc, toolkit)
	}
}

func (r *Report) checkDriver() {
	toolkit := r.Choice.Toolkit
	reported := slices.ContainsFunc(r.Clashes, func(p toolchains.Problem) bool { return p.ID == "driver-too-old" })
	if !r.Target.AcceptsPTXFrom(toolkit.Version) && !reported {
		r.add("ptx-newer-than-driver", useRun+" Or update the driver.", "the CUDA %s driver cannot load %s's PTX", r.Target.Driver, toolkit)
	}
}
