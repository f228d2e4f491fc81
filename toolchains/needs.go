package toolchains

import (
	"fmt"
	"slices"

	"nvshim/toolchains/lists"
)

// Needs is what a build asks of a toolkit.
type Needs struct {
	Target    Target
	Archs     []Arch  // architectures that the command or its variables name
	TorchCUDA Version // the release that the build's torch was made with
	// Skip lists the kinds of fault that must not sway the choice.
	Skip []string

	anyHost bool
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
		if old := lists.Where(slices.Concat(n.Target.GPUs, n.Archs), toolkit.Dropped); id == "arch-too-old" && !CompilesFor(release, old[0]) {
			if last, dropped := LastRelease(old[0]); dropped {
				release = last
			}
		}
		return &Problem{ID: id, Cause: fmt.Sprintf(format, values...), Cure: "Install a release that fits: " + InstallCUDA(release)}
	}
	oldGPUs, newGPUs, newArchs := lists.Where(n.Target.GPUs, toolkit.Dropped), lists.Where(n.Target.GPUs, toolkit.Predates), lists.Where(n.Archs, toolkit.Predates)
	return []*Problem{
		fault("torch-cuda-mismatch", !n.TorchCUDA.IsZero() && n.TorchCUDA.Major != toolkit.Version.Major,
			"torch was built with CUDA %s and refuses to build extensions with %s", n.TorchCUDA, toolkit),
		fault("driver-too-old", !n.Target.RunsRelease(toolkit.Version),
			"the driver supports CUDA %s and cannot run programs built with %s", n.Target.Driver, toolkit),
		fault("arch-too-old", len(oldGPUs) > 0, "%s no longer supports the target GPU (%s)", toolkit, ListArchs(oldGPUs)),
		fault("arch-too-new", len(newGPUs) > 0, "%s is older than the target GPU (%s)", toolkit, ListArchs(newGPUs)),
		fault("arch-too-new", len(newArchs) > 0, "%s cannot compile for %s", toolkit, ListArchs(newArchs)),
		fault("arch-too-old", len(n.Archs) > 0 && len(n.Target.GPUs) == 0 && len(lists.Where(n.Archs, toolkit.Dropped)) == len(n.Archs),
			"%s no longer compiles for %s", toolkit, ListArchs(n.Archs)),
	}
}

// Suggest returns the installable release that best meets the needs.
func (n Needs) Suggest(hosts []Host) Version {
	score := func(release Release) []int {
		lacks := func(archs []Arch) int {
			return len(lists.Where(archs, func(arch Arch) bool { return !CompilesFor(release.Version, arch) }))
		}
		toolkit := release.Toolkit()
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
