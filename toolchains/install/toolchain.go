// Package install puts CUDA toolkits and gcc into the store, without root,
// through a package tool that the machine already has.
package install

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/lists"
)

// Kind is what a toolchain is for.
type Kind string

// The kinds that can be installed.
const (
	CUDA Kind = "cuda"
	GCC  Kind = "gcc"
)

// oldestGCC is the first release that conda-forge packages.
const oldestGCC = 7

// Toolchain is a CUDA release, or a major release of gcc.
type Toolchain struct {
	Kind    Kind
	Version toolchains.Version
}

func gcc(major int) Toolchain { return Toolchain{GCC, toolchains.V(major, 0)} }

func (t Toolchain) release() string {
	if t.Kind == GCC {
		return strconv.Itoa(t.Version.Major)
	}
	return t.Version.String()
}

func (t Toolchain) String() string { return string(t.Kind) + "@" + t.release() }

func (t Toolchain) command() string { return "nvshim toolchains install " + t.String() }

func newestKnown() toolchains.Release { return toolchains.Releases[len(toolchains.Releases)-1] }

// Known lists the toolchains that the tables know and this system can use,
// each kind from oldest to newest. Newer ones can be installed too.
func Known() []Toolchain {
	var known []Toolchain
	for _, release := range toolchains.Releases {
		known = append(known, Toolchain{CUDA, release.Version})
	}
	for major := oldestGCC; major <= newestKnown().NewestGCC && !environ.Windows; major++ {
		known = append(known, gcc(major))
	}
	return known
}

// Parse reads "cuda@12.4" or "gcc@12". "cuda@12" is the newest 12.x that is known.
func Parse(text string) (Toolchain, error) {
	name, number, _ := strings.Cut(strings.ToLower(text), "@")
	version, err := toolchains.ParseVersion(number)
	t := Toolchain{Kind(name), version}
	if err != nil || t.Kind != CUDA && t.Kind != GCC {
		return t, refusal("Name a release, as in cuda@12.4 or gcc@12.", "%q is not a toolchain", text)
	}
	dots := strings.Count(number, ".")
	switch {
	case t.Kind == GCC && environ.Windows:
		return t, refusal("Add the C++ build tools in the Visual Studio Installer.", "nvcc does not work with gcc on Windows")
	case t.Kind == GCC && version.Major < oldestGCC:
		return t, refusal(nearestCure(t), "%s cannot be installed: conda-forge has gcc from %d on", text, oldestGCC)
	case t.Kind == GCC && dots > 0:
		return t, refusal("Use: "+t.command(), "%s cannot be installed: gcc goes by its major release", text)
	case t.Kind == GCC:
		return t, nil
	case dots == 0:
		for _, release := range toolchains.Releases {
			if release.Version.Major == version.Major {
				t.Version = release.Version
			}
		}
	}
	t.Version = t.Version.Release()
	switch oldest := toolchains.Releases[0].Version; {
	case version.Less(oldest):
		return t, refusal(nearestCure(t)+"\nFor an older one, use NVIDIA's installer or the system's packages, and name its folder with --cuda.",
			"%s cannot be installed: neither conda-forge nor NVIDIA's wheels have an nvcc older than %s", text, oldest)
	case t.Version.Less(newestKnown().Version) && !slices.Contains(Known(), t):
		return t, refusal(nearestCure(t), "%s cannot be installed: there is no such release", text)
	case dots > 1:
		return t, refusal("Use: "+t.command(), "%s cannot be installed: a release comes with its newest update", text)
	}
	return t, nil
}

func refusal(cure, format string, values ...any) error {
	return &toolchains.Problem{Cause: fmt.Sprintf(format, values...), Cure: cure, BadInput: true}
}

// byDistance sorts toolchains of t's kind so that the nearest to t is first, and of two the newer.
func byDistance(t Toolchain, others []Toolchain) []Toolchain {
	distance := func(other Toolchain) int {
		const minorsInMajor = 100
		gap := (other.Version.Major-t.Version.Major)*minorsInMajor + other.Version.Minor - t.Version.Minor
		if other.Version.Major != t.Version.Major {
			return max(gap, -gap) + minorsInMajor
		}
		return max(gap, -gap)
	}
	others = lists.Where(others, func(other Toolchain) bool { return other.Kind == t.Kind })
	slices.Reverse(others)
	slices.SortStableFunc(others, func(a, b Toolchain) int { return distance(a) - distance(b) })
	return others
}

func nearestCure(t Toolchain) string {
	others := slices.DeleteFunc(Known(), func(other Toolchain) bool { return other == t })
	return "The nearest release: " + byDistance(t, others)[0].command()
}
