package probe

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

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
	text, err := os.ReadFile(filepath.Join(dir, toolchains.RuntimeHeader))
	if err != nil || !Exists(dir, "driver_types.h") {
		return toolchains.Version{}, false
	}
	n, err := strconv.Atoi(submatch(`#define\s+CUDART_VERSION\s+(\d+)`, string(text)))
	return toolchains.V(n/1000, n%1000/10), err == nil
}

// HoldsHeaders reports whether dir holds some toolkit's runtime headers.
func HoldsHeaders(dir string) bool { return Exists(dir, toolchains.RuntimeHeader) }

// SystemHasHeaders reports whether a host compiler finds some toolkit's headers unaided.
func SystemHasHeaders() bool {
	return HoldsHeaders(SystemRoot+"/usr/include") || HoldsHeaders(SystemRoot+"/usr/local/include")
}

// MachineName spells this processor as gcc's target names do.
func MachineName() string {
	if runtime.GOARCH == "arm64" {
		return "aarch64"
	}
	return "x86_64"
}
