package install

import (
	"errors"
	"runtime"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// Build is what decides a build's toolkit and host compiler.
type Build struct {
	Needs toolchains.Needs
	Hosts []toolchains.Host
	// CUDA is the value of --cuda.
	CUDA string
	// NotOffered lists what the channel has turned out to lack.
	NotOffered []Toolchain
	// Choose makes the build's choice as if the machine also had these.
	Choose func([]toolchains.Toolkit, []toolchains.Host) (toolchains.Choice, error)
}

// onOffer is the Source of a toolchain that is only imagined.
const onOffer = "on offer"

// outcome is the choice that a build gets once some toolchains are installed.
type outcome struct {
	toolchains.Choice
	err      error
	installs []Toolchain
}

func (o outcome) sameFaults(other outcome) bool {
	return (o.err == nil) == (other.err == nil) &&
		slices.EqualFunc(o.Faults, other.Faults, func(a, b toolchains.Problem) bool { return a.ID == b.ID })
}

// Missing returns the fewest toolchains that cure what is wrong with a build's
// choice. Its error says why a cure cannot be had.
func (in Installer) Missing(b Build) ([]Toolchain, error) {
	present := b.with(nil)
	if present.err == nil && len(present.Faults) == 0 && !present.Unsupported {
		return nil, nil
	}
	offers := Known()
	asked, err := Parse("cuda@" + firstTwoNumbers(b.CUDA))
	pinned := !asked.Version.IsZero()
	if pinned && err == nil && !slices.Contains(offers, asked) {
		offers = append(offers, asked)
	}
	offers = slices.DeleteFunc(offers, func(t Toolchain) bool {
		_, there := in.installed(t)
		return there || slices.Contains(b.NotOffered, t)
	})
	ideal := b.best(offers)
	switch {
	case ideal.err != nil && pinned && isToolkitMissing(ideal.err):
		return nil, err
	case len(ideal.installs) == 0:
		return nil, nil
	case present.err != nil && !pinned && ideal.installs[0].Kind == CUDA:
		if err := ideal.hopeless(b.Needs); err != nil {
			return nil, err
		}
	}
	for _, t := range ideal.installs {
		if _, err := in.sourceOf(t); err != nil {
			return in.fromWheels(b, offers, ideal, err)
		}
	}
	return ideal.installs, nil
}

// fromWheels settles for a toolkit that pip can install, if that serves as well as the ideal.
func (in Installer) fromWheels(b Build, offers []Toolchain, ideal outcome, obstacle error) ([]Toolchain, error) {
	if _, found := findPip(in.Env); found {
		second := b.best(slices.DeleteFunc(offers, func(t Toolchain) bool { return t.Kind != CUDA || t.Version.Less(firstWheels) }))
		if len(second.installs) > 0 && second.sameFaults(ideal) {
			return second.installs, nil
		}
	}
	return nil, obstacle
}

func firstTwoNumbers(version string) string {
	numbers := strings.Split(version, ".")
	return strings.Join(numbers[:min(2, len(numbers))], ".")
}

func isToolkitMissing(err error) bool {
	problem, ok := errors.AsType[*toolchains.Problem](err)
	return ok && problem.ID == "toolkit-not-found"
}

// hopeless refuses to download a toolkit that cannot serve the build at all.
func (o outcome) hopeless(needs toolchains.Needs) error {
	servesNoGPU := len(needs.Target.GPUs) > 0 && !slices.ContainsFunc(needs.Target.GPUs, func(gpu toolchains.Arch) bool { return !o.Toolkit.Dropped(gpu) })
	for _, fault := range o.Faults {
		if fault.ID == "torch-cuda-mismatch" || fault.ID == "driver-too-old" || fault.ID == "arch-too-old" && servesNoGPU {
			fault.Cause = "no release that can be installed fits: " + fault.Cause
			fault.Cure = "Name the folder of one that does with --cuda, or take this one regardless with --cuda " + o.Toolkit.Version.String()
			return &fault
		}
	}
	return nil
}

// best takes from offers no more than the best outcome needs: a gcc is the smaller download.
func (b Build) best(offers []Toolchain) outcome {
	compilers := lists.Where(offers, func(t Toolchain) bool { return t.Kind == GCC })
	slices.Reverse(compilers)
	toolkits := byDistance(Toolchain{CUDA, b.Needs.Suggest(b.Hosts)}, offers)
	all := b.with(slices.Concat(toolkits, compilers))
	for _, fewer := range [][]Toolchain{nil, compilers, toolkits} {
		if o := b.with(fewer); o.sameFaults(all) && o.Unsupported == all.Unsupported {
			return o
		}
	}
	return all
}

// with makes the choice as if offers were installed, describing them from the tables.
func (b Build) with(offers []Toolchain) (o outcome) {
	var toolkits []toolchains.Toolkit
	var hosts []toolchains.Host
	machine := runtime.GOARCH
	if len(b.Hosts) > 0 {
		machine = b.Hosts[0].Machine
	}
	for _, t := range offers {
		if t.Kind == GCC {
			hosts = append(hosts, toolchains.Host{Family: toolchains.GCC, Version: t.Version, Machine: machine, Source: onOffer})
			continue
		}
		release := toolchains.Release{Version: t.Version}
		if i := slices.IndexFunc(toolchains.Releases, func(r toolchains.Release) bool { return r.Version == t.Version }); i >= 0 {
			release = toolchains.Releases[i]
		}
		toolkit := release.Toolkit()
		toolkit.Root, toolkit.Layout, toolkit.Source = t.String(), onOffer, toolchains.Searched
		// Which update a release comes with is known only afterwards.
		if exact, err := toolchains.ParseVersion(b.CUDA); err == nil && exact.Release() == t.Version {
			toolkit.Version = exact
		}
		toolkits = append(toolkits, toolkit)
	}
	if o.Choice, o.err = b.Choose(toolkits, hosts); o.Toolkit.Layout == onOffer {
		o.installs = append(o.installs, Toolchain{CUDA, o.Toolkit.Version.Release()})
	}
	if o.Host.Source == onOffer {
		o.installs = append(o.installs, gcc(o.Host.Version.Major))
	}
	return o
}
