// Package setup makes the choices that hold for a whole build, and the view
// and the variables that carry them to its compilers.
package setup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"nvshim/patches"
	"nvshim/shim/rules"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/msvc"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// Setup is what a stand-in needs to know. It is the view's record.
type Setup struct {
	rules.Build
	// Markers are the files that may show a project to have a patch.
	Markers []string
	// PatchesDir is the folder of the user's patches.
	PatchesDir string
	// SystemHeaders is set when the host compiler finds some toolkit's headers unaided.
	SystemHeaders bool
	// MSVC is the environment of a Host that is cl.
	MSVC msvc.Tools
}

// record is the view's Record file.
type record struct {
	Setup
	Request Request
	Patched []toolchains.Change
}

// Resolution is a set-up along with how it came about.
type Resolution struct {
	Setup
	Survey    *Survey
	Choice    toolchains.Choice
	Libraries []toolchains.Library
	// Changes are those that hold for the whole build.
	Changes []toolchains.Change

	packages map[string]string
	drivers  drivers
}

// Resolve probes, chooses and makes the view.
func Resolve(s store.Store, request Request) (*Resolution, error) {
	survey, err := NewSurvey(s, request)
	if err != nil {
		return nil, err
	}
	r := &Resolution{Survey: survey}
	tools, noHost, err := r.choose()
	if err != nil {
		return nil, err
	}
	r.Changes = slices.Concat(survey.Warnings, r.Choice.Changes)
	for _, fault := range r.Choice.Faults {
		r.Changes = append(r.Changes, fault.Warning())
	}
	r.Libraries = survey.prober.Libraries(r.Choice.Toolkit, survey.Python)
	r.drivers = chooseDrivers(survey, r.Choice)
	r.Setup = Setup{
		Build: rules.Build{
			Toolkit: r.Choice.Toolkit, Host: r.Choice.Host, Unsupported: r.Choice.Unsupported,
			HostPinned: request.Env.Get(HostOption) != "", Drivers: r.drivers.real,
			Target: survey.Target, Native: survey.native, Skip: survey.skip, NoHost: noHost,
		},
		PatchesDir:    request.Env.Get(PatchesOption),
		SystemHeaders: probe.SystemHasHeaders(),
		MSVC:          tools,
	}
	// How a toolchain was found is no part of the plan.
	r.Toolkit.Source, r.Host.Source = "", ""
	r.HostLinked = !environ.Windows && !store.IsPlainPath(r.Host.CXX)
	r.findPatchTargets()
	return r, r.makeView(s, request)
}

// choose makes the choice, and finds the environment of its MSVC. noHost says why
// no host compiler fits, if the build is to start regardless.
func (r *Resolution) choose() (tools msvc.Tools, noHost *toolchains.Problem, err error) {
	if r.Choice, err = r.Survey.Choose(); err == nil {
		tools, err = r.Survey.prober.MSVCTools(r.Choice.Host)
	}
	noHost, isProblem := errors.AsType[*toolchains.Problem](err)
	// Without cl's environment nvcc cannot run at all, which leaves only Python's NVRTC.
	if !isProblem || noHost.BadInput || noHost.ID == "toolkit-not-found" || environ.Windows && r.Survey.request.Python == "" {
		return tools, nil, err
	}
	r.Choice, err = r.Survey.chooseDespite(noHost)
	return tools, noHost, err
}

func (r *Resolution) findPatchTargets() {
	r.packages = map[string]string{}
	for _, kind := range r.Survey.Catalogue {
		if kind.Project != nil && !slices.Contains(r.Markers, kind.Project.Marker) {
			r.Markers = append(r.Markers, kind.Project.Marker)
		}
		if kind.Package == nil || !kind.When.Holds(r.Facts()) {
			continue
		}
		for _, site := range slices.Backward(r.Survey.Python.SitePackages) {
			if probe.Exists(site, kind.Package.Include) {
				r.packages[kind.Package.Variable] = filepath.Join(site, kind.Package.Include)
			}
		}
	}
}

func (r *Resolution) makeView(s store.Store, request Request) error {
	views, err := s.ForCompilers()
	if err != nil {
		return err
	}
	spec := view.Spec{
		Toolkit: r.Toolkit, Libraries: r.Libraries, Catalogue: r.Survey.Catalogue, Facts: r.Facts(),
		Packages: r.packages, StandIns: r.drivers.standIns, CL: r.MSVC.Compiler, Plan: r.Setup,
	}
	if r.HostLinked {
		spec.HostFolder = filepath.Dir(r.Host.CXX)
	}
	r.View, err = view.Ensure(s, views, spec, func(dir view.Dir, patched []toolchains.Change) any {
		stored := record{r.Setup, request, patched}
		stored.View = dir
		return stored
	})
	if err != nil {
		return err
	}
	stored, err := load(r.View)
	if err == nil {
		r.Changes = append(r.Changes, stored.Patched...)
	}
	return err
}

// Facts describes the set-up to patches.
func (s *Setup) Facts() patches.Facts { return patches.FactsOf(s.Toolkit, s.Host, runtime.GOOS) }

// Catalogue loads the kinds that are not skipped.
func (s *Setup) Catalogue() (patches.Catalogue, error) {
	catalogue, err := patches.Load(s.PatchesDir)
	return catalogue.Without(s.Skip), err
}

func load(dir view.Dir) (*record, error) {
	var stored record
	text, err := os.ReadFile(dir.Record())
	if err == nil {
		err = store.Unflatten(text, &stored)
	}
	if err != nil {
		return nil, &toolchains.Problem{
			Cause: fmt.Sprintf("the view %s is damaged: %v", dir, err),
			Cure:  "Start the build with `nvshim run --`, which makes the view again.",
		}
	}
	return &stored, nil
}
