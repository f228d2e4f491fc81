package toolchains

// These tables serve advice about releases that are not installed. An installed
// toolkit states its own limits, so a release newer than the tables still works.

const newestKnownArch = 121

// tegraArchs are outside the binary compatibility of their generation.
var tegraArchs = []int{32, 53, 62, 72, 87, 101}

type archSpan struct {
	numbers     []int
	first, last Version // last is zero while the architecture is still supported
}

var archSpans = []archSpan{
	{[]int{20, 21}, Version{3, 0, 0}, Version{8, 0, 0}},
	{[]int{30, 32}, Version{6, 0, 0}, Version{10, 2, 0}},
	{[]int{35, 37}, Version{7, 0, 0}, Version{11, 8, 0}},
	{[]int{50, 52, 53}, Version{7, 0, 0}, Version{12, 9, 0}},
	{[]int{60, 61, 62}, Version{8, 0, 0}, Version{12, 9, 0}},
	{[]int{70, 72}, Version{9, 2, 0}, Version{12, 9, 0}},
	{[]int{75}, Version{10, 0, 0}, Version{}},
	{[]int{80}, Version{11, 0, 0}, Version{}},
	{[]int{86}, Version{11, 1, 0}, Version{}},
	{[]int{87}, Version{11, 4, 0}, Version{}},
	{[]int{89, 90}, Version{11, 8, 0}, Version{}},
	{[]int{100, 120}, Version{12, 8, 0}, Version{}},
	{[]int{101}, Version{12, 8, 0}, Version{12, 9, 0}},
	{[]int{103, 121}, Version{12, 9, 0}, Version{}},
	{[]int{88, 110}, Version{13, 0, 0}, Version{}},
}

func spanOf(arch Arch) (archSpan, bool) {
	for _, span := range archSpans {
		for _, number := range span.numbers {
			if number == arch.Number {
				return span, true
			}
		}
	}
	return archSpan{}, false
}

// FirstRelease returns the oldest CUDA release that compiles for arch.
func FirstRelease(arch Arch) (Version, bool) {
	span, known := spanOf(arch)
	if since := suffixRelease(arch.Suffix); known && span.first.Less(since) {
		return since, true
	}
	return span.first, known
}

// LastRelease returns the newest CUDA release that compiles for arch, if
// NVIDIA has dropped it.
func LastRelease(arch Arch) (Version, bool) {
	span, _ := spanOf(arch)
	return span.last, !span.last.IsZero()
}

func suffixRelease(suffix string) Version {
	switch suffix {
	case "a":
		return V(12, 0)
	case "f":
		return V(12, 9)
	}
	return Version{}
}

// PTXVersion returns the newest PTX ISA that a CUDA release, or a driver of
// that release, understands.
func PTXVersion(cuda Version) Version {
	switch {
	case cuda.Major == 10:
		return V(6, cuda.Minor+3)
	case cuda.Major == 12 && cuda.Minor >= 6: // 12.6 brought no new ISA
		return V(8, cuda.Minor-1)
	}
	return V(cuda.Major-4, cuda.Minor)
}

// Release is a CUDA release that can be suggested or installed.
type Release struct {
	Version   Version
	NewestGCC int
}

// Releases lists the installable releases, oldest first.
var Releases = []Release{
	{Version{12, 0, 0}, 12}, {Version{12, 1, 0}, 12}, {Version{12, 2, 0}, 12}, {Version{12, 3, 0}, 12},
	{Version{12, 4, 0}, 13}, {Version{12, 5, 0}, 13}, {Version{12, 6, 0}, 13},
	{Version{12, 8, 0}, 14}, {Version{12, 9, 0}, 14},
	{Version{13, 0, 0}, 15}, {Version{13, 1, 0}, 15}, {Version{13, 2, 0}, 15},
}

// CompilesFor reports whether the tables say that release cuda compiles for arch.
func CompilesFor(cuda Version, arch Arch) bool {
	first, known := FirstRelease(arch)
	last, dropped := LastRelease(arch)
	return known && !cuda.Less(first) && (!dropped || !last.Less(cuda.Release()))
}

// ArchsOf returns the architectures that the tables give for a release.
func ArchsOf(cuda Version) []Arch {
	var archs []Arch
	for _, span := range archSpans {
		for _, number := range span.numbers {
			if arch := (Arch{Number: number}); CompilesFor(cuda, arch) {
				archs = append(archs, arch)
			}
		}
	}
	return SortArchs(archs)
}

// Toolkit returns what the tables know of a release.
func (r Release) Toolkit() Toolkit {
	limits := HostLimits{NewestGCC: r.NewestGCC, NewestMSVC: 1959}
	if r.Version.Less(V(12, 4)) {
		limits.NewestMSVC = 1939
	} else if r.Version.Less(V(13, 2)) {
		limits.NewestMSVC = 1949
	}
	return Toolkit{Version: r.Version, Archs: ArchsOf(r.Version), Limits: limits}
}
