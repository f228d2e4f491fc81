package toolchains

import (
	"fmt"
	"slices"
)

// Needs is what a build asks of a toolkit.
type Needs struct {
	Target    Target
	Archs     []Arch  // architectures that the command or its variables name
	TorchCUDA Version // the release that the build's torch was made with
	// Skip lists the kinds of fault that must not sway the choice.
	Skip []string
}

// Choice is one toolkit with one host compiler.
type Choice struct {
	Toolkit Toolkit `json:"toolkit"`
	Host    Host    `json:"host"`
	// Unsupported is set when no host compiler fits, and Host is the last resort.
	Unsupported bool     `json:"unsupported"`
	Changes     []Change `json:"-"`
	// Faults are the reasons why the toolkit is not quite what the build needs.
	Faults []Problem `json:"-"`
}

// Select makes the joint choice. Toolkits and hosts come in the user's order of
// preference, and the first of each stands unless it provably cannot work.
func Select(toolkits []Toolkit, hosts []Host, needs Needs) (Choice, error) {
	if len(toolkits) == 0 {
		return Choice{}, &Problem{
			ID:    "toolkit-not-found",
			Cause: "no CUDA toolkit was found in CUDA_HOME, on PATH, in conda's or pip's environments or in the usual folders",
			Cure:  "Name one with --cuda FOLDER, or install one: " + InstallCUDA(needs.Suggest(hosts)),
		}
	}
	first := judge(toolkits[0], hosts, needs)
	best := first
	for _, toolkit := range toolkits[1:] {
		other := judge(toolkit, hosts, needs)
		order := slices.Compare(other.faultRanks, best.faultRanks)
		userChose := best.Toolkit.Root == first.Toolkit.Root && first.Toolkit.NamedByUser()
		if order < 0 || order == 0 && !userChose && slices.Compare(other.tastes, best.tastes) < 0 {
			best = other
		}
	}
	if best.err != nil {
		return Choice{}, best.err
	}
	if fault, ok := first.worseThan(best); ok && first.Toolkit.NamedByUser() {
		text := fmt.Sprintf("using %s from %s, because %s", best.Toolkit, best.Toolkit.Root, fault.Cause)
		best.Changes = slices.Insert(best.Changes, 0, Change{ID: fault.ID, Text: text})
	}
	return best.Choice, nil
}

// verdict ranks a toolkit. Lower is better, and earlier entries weigh more.
type verdict struct {
	Choice
	err        error
	faultRanks []int
	reasons    []*Problem // the fault behind each rank
	tastes     []int      // break ties among toolkits that the user did not name
}

func judge(toolkit Toolkit, hosts []Host, needs Needs) verdict {
	v := verdict{Choice: Choice{Toolkit: toolkit}}
	hostFault := v.chooseHost(hosts, needs.Skip)
	var fatal, lastResort *Problem
	if v.Unsupported {
		lastResort = hostFault
	} else if hostFault != nil {
		fatal, v.err = hostFault, hostFault
	}
	faults := needs.faults(toolkit, hosts)
	v.reasons = slices.Concat(faults[:1], []*Problem{fatal}, faults[1:], []*Problem{lastResort})
	for _, fault := range v.reasons {
		v.faultRanks = append(v.faultRanks, rank(fault != nil))
	}
	for _, fault := range faults {
		if fault != nil {
			v.Faults = append(v.Faults, *fault)
		}
	}
	v.tastes = []int{
		rank(toolkit.Version.Release() != needs.TorchCUDA.Release()),
		rank(!needs.Target.AcceptsPTXFrom(toolkit.Version)),
	}
	return v
}

func rank(bad bool) int {
	if bad {
		return 1
	}
	return 0
}

func (v verdict) worseThan(other verdict) (Problem, bool) {
	for i, fault := range v.reasons {
		if fault != nil && other.reasons[i] == nil {
			return *fault, true
		}
	}
	return Problem{}, false
}

// faults lists what keeps toolkit from serving the build, the gravest first.
// Its length is fixed; nil stands for a need that is met.
func (n Needs) faults(toolkit Toolkit, hosts []Host) []*Problem {
	fault := func(id string, found bool, format string, values ...any) *Problem {
		if !found || slices.Contains(n.Skip, id) {
			return nil
		}
		release := n.Suggest(hosts)
		// No installable release serves the oldest GPUs.
		if old := filter(slices.Concat(n.Target.GPUs, n.Archs), toolkit.Dropped); id == "arch-too-old" && !CompilesFor(release, old[0]) {
			if last, dropped := LastRelease(old[0]); dropped {
				release = last
			}
		}
		return &Problem{ID: id, Cause: fmt.Sprintf(format, values...), Cure: "Install a release that fits: " + InstallCUDA(release)}
	}
	tooNew := func(arch Arch) bool { return !toolkit.Supports(arch) && !toolkit.Dropped(arch) }
	oldGPUs, newGPUs, newArchs := filter(n.Target.GPUs, toolkit.Dropped), filter(n.Target.GPUs, tooNew), filter(n.Archs, tooNew)
	list := func(archs []Arch) string { return JoinArchs(archs, Arch.String, ", ") }
	return []*Problem{
		fault("torch-cuda-mismatch", !n.TorchCUDA.IsZero() && n.TorchCUDA.Major != toolkit.Version.Major,
			"torch was built with CUDA %s and refuses to build extensions with %s", n.TorchCUDA, toolkit),
		fault("driver-too-old", !n.Target.RunsRelease(toolkit.Version),
			"the driver supports CUDA %s and cannot run programs built with %s", n.Target.Driver, toolkit),
		fault("arch-too-old", len(oldGPUs) > 0, "%s no longer supports the target GPU (%s)", toolkit, list(oldGPUs)),
		fault("arch-too-new", len(newGPUs) > 0, "%s is older than the target GPU (%s)", toolkit, list(newGPUs)),
		fault("arch-too-new", len(newArchs) > 0, "%s cannot compile for %s", toolkit, list(newArchs)),
		fault("arch-too-old", len(n.Archs) > 0 && len(n.Target.GPUs) == 0 && len(filter(n.Archs, toolkit.Dropped)) == len(n.Archs),
			"%s no longer compiles for %s", toolkit, list(n.Archs)),
	}
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Suggest returns the installable release that best meets the needs.
func (n Needs) Suggest(hosts []Host) Version {
	score := func(release Release) []int {
		lacks := func(archs []Arch) int {
			return len(filter(archs, func(arch Arch) bool { return !CompilesFor(release.Version, arch) }))
		}
		toolkit := release.toolkit()
		return []int{
			rank(!n.TorchCUDA.IsZero() && n.TorchCUDA.Major != release.Version.Major),
			rank(!n.Target.RunsRelease(release.Version)),
			lacks(n.Target.GPUs),
			lacks(n.Archs),
			rank(!slices.ContainsFunc(hosts, toolkit.Accepts)),
			rank(release.Version != n.TorchCUDA.Release()),
			rank(!n.Target.AcceptsPTXFrom(release.Version)),
			// The first release of a series is the one that most projects and drivers know.
			rank(release.Version.Major >= 13 && release.Version.Minor > 0),
			-release.Version.Major, -release.Version.Minor,
		}
	}
	return slices.MinFunc(Releases, func(a, b Release) int { return slices.Compare(score(a), score(b)) }).Version
}

// InstallCUDA says how to install a release.
func InstallCUDA(release Version) string {
	if release.Less(Releases[0].Version) {
		return "take CUDA " + release.Release().String() + " from NVIDIA's installer, and name it with --cuda"
	}
	return "nvshim toolchains install cuda@" + release.Release().String()
}
