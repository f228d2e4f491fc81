package toolchains

import (
	"fmt"
	"runtime"
	"slices"

	"nvshim/toolchains/lists"
)

// Toolkit is one installed CUDA toolkit, whatever its layout.
type Toolkit struct {
	Version Version `json:"version"`
	Root    string  `json:"root"`
	Layout  string  `json:"layout"` // "nvidia", "conda", "debian" or "pip"
	Source  string  `json:"source"` // where it was found, such as "CUDA_HOME"

	NVCC     string   `json:"nvcc"`
	BinDirs  []string `json:"bin_dirs"`
	Includes []string `json:"include_dirs"`
	LibDirs  []string `json:"lib_dirs"`
	// SharedDirs are those of the folders above that hold other software too.
	SharedDirs []string `json:"shared_dirs,omitempty"`
	CICC       string   `json:"cicc"`
	Libdevice  string   `json:"libdevice"` // the folder

	Archs  []Arch     `json:"architectures"` // oldest first
	Limits HostLimits `json:"host_limits"`
	// GCCLikeOptions are nvcc's own options that start as gcc's do: -f, -m, -W.
	GCCLikeOptions []string `json:"gcc_like_options,omitempty"`
}

// HostLimits is what a toolkit's crt/host_config.h accepts. Zero means no limit.
type HostLimits struct {
	NewestGCC   int `json:"newest_gcc,omitempty"`
	NewestClang int `json:"newest_clang,omitempty"`
	OldestMSVC  int `json:"oldest_msc_ver,omitempty"`
	NewestMSVC  int `json:"newest_msc_ver,omitempty"`
}

func (l HostLimits) String() string {
	if runtime.GOOS == "windows" {
		return fmt.Sprintf("msvc %s to %s", ToolsetOf(l.OldestMSVC), ToolsetOf(l.NewestMSVC))
	}
	return fmt.Sprintf("gcc up to %d, clang up to %d", l.NewestGCC, l.NewestClang)
}

func (t Toolkit) String() string { return "CUDA " + t.Version.Release().String() }

// Searched is the Source of whatever nvshim found without being pointed to it.
const Searched = "search"

// NamedByUser reports whether an option, a variable or PATH led to the toolkit.
func (t Toolkit) NamedByUser() bool { return t.Source != Searched }

// Supports reports whether the toolkit compiles for arch.
func (t Toolkit) Supports(arch Arch) bool {
	return slices.Contains(t.Archs, arch.Base()) && !t.Version.Less(suffixRelease(arch.Suffix))
}

// DefaultArch returns what nvcc compiles for when it is told nothing.
func (t Toolkit) DefaultArch() Arch {
	if maxwell := (Arch{Number: 52}); len(t.Archs) == 0 || t.Supports(maxwell) {
		return maxwell
	}
	return t.Archs[0]
}

// NewestUpTo returns the newest architecture whose PTX serves arch's GPU.
func (t Toolkit) NewestUpTo(arch Arch) (Arch, bool) {
	for _, known := range slices.Backward(t.Archs) {
		if known.Number <= arch.Number {
			return known, true
		}
	}
	return Arch{}, false
}

// Dropped reports whether arch is too old for the toolkit, rather than too new.
func (t Toolkit) Dropped(arch Arch) bool {
	if last, dropped := LastRelease(arch); dropped && last.Less(t.Version.Release()) {
		return !t.Supports(arch)
	}
	return len(t.Archs) > 0 && arch.Number < t.Archs[0].Number
}

// WithoutDropped leaves out the GPUs that are too old for the toolkit, unless all
// are: an old card beside a new one must not stop the build.
func (t Toolkit) WithoutDropped(gpus []Arch) []Arch {
	if rest := lists.Except(gpus, t.Dropped); len(rest) > 0 {
		return rest
	}
	return gpus
}

// Predates reports whether arch is too new for the toolkit.
func (t Toolkit) Predates(arch Arch) bool { return !t.Supports(arch) && !t.Dropped(arch) }

// Accepts reports whether the toolkit's own limits admit host.
func (t Toolkit) Accepts(host Host) bool {
	within := func(n, limit int) bool { return limit == 0 || n <= limit }
	switch host.Family {
	case GCC:
		return within(host.Version.Major, t.Limits.NewestGCC)
	case Clang:
		return within(host.Version.Major, t.Limits.NewestClang)
	case MSVC:
		return t.MSVCFault(host) == nil
	}
	return false
}
