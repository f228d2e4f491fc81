package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Toolkit describes the toolkit that an nvcc belongs to.
func (p *Prober) Toolkit(nvcc string) (toolchains.Toolkit, error) {
	nvcc = resolved(nvcc)
	return store.Remember(p.Store, []string{"toolkit", nvcc}, func(seen *store.Stamps) (toolchains.Toolkit, error) {
		seen.Watch(nvcc)
		toolkit, err := p.learnToolkit(p.behindWrapper(nvcc), seen)
		if err != nil {
			err = fmt.Errorf("%s is not a usable CUDA toolkit: %w", nvcc, err)
		}
		return toolkit, err
	})
}

// behindWrapper returns the nvcc that a script such as Debian's runs.
func (p *Prober) behindWrapper(nvcc string) string {
	if Exists(filepath.Dir(nvcc), "nvcc.profile") {
		return nvcc
	}
	printed, _ := p.output(compilerTimeout, "", nvcc, "-v", "where")
	if here := submatch(`#\$ _HERE_=([^\r\n]+)`, printed); here != "" {
		return resolved(filepath.Join(here, environ.Exe("nvcc")))
	}
	return nvcc
}

func (p *Prober) learnToolkit(nvcc string, seen *store.Stamps) (toolchains.Toolkit, error) {
	seen.Watch(nvcc)
	toolkit := layoutOf(nvcc, seen)
	if len(toolkit.Includes) == 0 {
		return toolkit, fmt.Errorf("there is no cuda_runtime.h under %s (conda: cuda-cudart-dev; pip: nvidia-cuda-runtime)", toolkit.Root)
	}
	type answer struct {
		text string
		err  error
	}
	answers := inParallel([]string{"--version", "--list-gpu-arch", "--help"}, func(option string) answer {
		text, err := p.output(compilerTimeout, "", nvcc, option)
		return answer{text, err}
	})
	if answers[0].err != nil {
		return toolkit, fmt.Errorf("--version failed: %w", answers[0].err)
	}
	var err error
	if toolkit.Version, err = toolchains.ParseVersion(submatch(`release [\d.]+, V(\d+\.\d+(?:\.\d+)?)`, answers[0].text)); err != nil {
		return toolkit, fmt.Errorf("--version names no release: %w", err)
	}
	toolkit.Archs = archsOf(answers[1].text, toolkit.Version)
	for _, match := range regexp.MustCompile(`(?m)^--.*\((-[fmW][\w-]+)\)`).FindAllStringSubmatch(answers[2].text, -1) {
		toolkit.GCCLikeOptions = append(toolkit.GCCLikeOptions, match[1])
	}
	for _, dir := range toolkit.Includes {
		config := filepath.Join(dir, "crt", "host_config.h")
		seen.Watch(config)
		if text, err := os.ReadFile(config); err == nil {
			toolkit.Limits = hostLimits(string(text))
			break
		}
	}
	return toolkit, nil
}

func submatch(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// archsOf reads --list-gpu-arch, which releases before 11.1 lack.
func archsOf(listing string, release toolchains.Version) []toolchains.Arch {
	var archs []toolchains.Arch
	for word := range strings.FieldsSeq(listing) {
		if arch, err := toolchains.ParseArch(word); err == nil && strings.HasPrefix(word, "compute_") {
			archs = append(archs, arch.Base())
		}
	}
	if len(archs) == 0 {
		return toolchains.ArchsOf(release)
	}
	return toolchains.SortArchs(archs)
}

// hostLimits reads the gates of crt/host_config.h.
func hostLimits(header string) toolchains.HostLimits {
	number := func(pattern string) int {
		n, _ := strconv.Atoi(submatch(pattern, header))
		return n
	}
	return toolchains.HostLimits{
		NewestGCC:   number(`#\s*if\s+\(?__GNUC__\s*>\s*(\d+)`),
		NewestClang: max(0, number(`#\s*if\s+\(?__clang_major__\s*>=\s*(\d+)`)-1),
		OldestMSVC:  number(`#\s*if\s+_MSC_VER\s*<\s*(\d+)`),
		NewestMSVC:  max(0, number(`#\s*if\s+_MSC_VER\s*<\s*\d+\s*\|\|\s*_MSC_VER\s*>=\s*(\d+)`)-1),
	}
}

// TargetName is the folder under a toolkit's "targets" that serves this machine.
func TargetName() string {
	if runtime.GOARCH == "arm64" {
		return "sbsa-linux"
	}
	return "x86_64-linux"
}

// layoutOf finds the parts of the toolkit around an nvcc.
func layoutOf(nvcc string, seen *store.Stamps) toolchains.Toolkit {
	bin := filepath.Dir(nvcc)
	root := filepath.Dir(bin)
	toolkit := toolchains.Toolkit{Root: root, Layout: "nvidia", NVCC: nvcc, BinDirs: []string{bin}}
	existing := func(base string, names ...string) []string {
		var paths []string
		for _, name := range names {
			path := filepath.Join(base, name)
			seen.Watch(path)
			if Exists(path) && !slices.ContainsFunc(paths, func(old string) bool { return SameFile(old, path) }) {
				paths = append(paths, path)
			}
		}
		return paths
	}
	target, jetson := "targets/"+TargetName(), "targets/aarch64-linux"
	if runtime.GOARCH == "arm64" && Exists(root, jetson) {
		target = jetson
	}
	includes := existing(root, target+"/include", "include")
	toolkit.LibDirs = existing(root, target+"/lib", "lib64", "lib/x64", "lib")
	switch {
	case filepath.Base(root) == "nvidia-cuda-toolkit":
		usr := filepath.Dir(filepath.Dir(root))
		toolkit.Layout = "debian"
		includes = existing(usr, "include")
		toolkit.LibDirs = children(filepath.Join(usr, "lib"), "*-linux-gnu")
		toolkit.BinDirs = append(toolkit.BinDirs, filepath.Join(usr, "bin"))
		toolkit.SharedDirs = slices.Concat(includes, toolkit.LibDirs, toolkit.BinDirs)
	case Exists(root, "conda-meta") || Exists(filepath.Dir(root), "conda-meta") && filepath.Base(root) == "Library":
		toolkit.Layout = "conda"
		toolkit.SharedDirs = existing(root, "bin", "include", "lib", "lib/x64")
		toolkit.LibDirs = existing(root, target+"/lib", "lib/x64", "lib")
	case filepath.Base(filepath.Dir(root)) == "nvidia" && strings.HasSuffix(filepath.Dir(filepath.Dir(root)), "-packages"):
		toolkit.Layout = "pip"
	case environ.Windows && Exists(root, "lib", "x64"): // lib holds only that and Win32
		toolkit.LibDirs = existing(root, "lib/x64")
	case root == "/usr" || root == "/usr/local":
		toolkit.SharedDirs = slices.Concat(includes, toolkit.LibDirs, toolkit.BinDirs)
	}
	if slices.ContainsFunc(includes, func(dir string) bool { return Exists(dir, "cuda_runtime.h") }) {
		toolkit.Includes = includes
	}
	if found := existing(root, environ.Exe("nvvm/bin/cicc"), environ.Exe("bin/cicc")); len(found) > 0 {
		toolkit.CICC = found[0]
	}
	if found := existing(root, "nvvm/libdevice", "libdevice"); len(found) > 0 {
		toolkit.Libdevice = found[0]
	}
	return toolkit
}

// HeadersRelease returns the CUDA release of the runtime headers in dir, if it holds them.
func HeadersRelease(dir string) (toolchains.Version, bool) {
	text, err := os.ReadFile(filepath.Join(dir, "cuda_runtime_api.h"))
	if err != nil || !Exists(dir, "driver_types.h") {
		return toolchains.Version{}, false
	}
	n, err := strconv.Atoi(submatch(`#define\s+CUDART_VERSION\s+(\d+)`, string(text)))
	return toolchains.V(n/1000, n%1000/10), err == nil
}

// SystemHasHeaders reports whether a host compiler finds some toolkit's headers unaided.
func SystemHasHeaders() bool {
	return Exists(SystemRoot+"/usr/include/cuda_runtime_api.h") || Exists(SystemRoot+"/usr/local/include/cuda_runtime_api.h")
}
