package doctor

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/textfile"
)

const (
	cacheName    = "CMakeCache.txt"
	maxCacheSize = 16 << 20
)

// compilerEntries are where CMake remembers the nvcc that it compiles with.
var compilerEntries = []string{"CMAKE_CUDA_COMPILER", "CUDA_NVCC_EXECUTABLE"}

// toolkitEntries are where CMake's modules remember a toolkit.
var toolkitEntries = []string{"CMAKE_CUDA_COMPILER", "CUDAToolkit_NVCC_EXECUTABLE", "CUDA_NVCC_EXECUTABLE", "CUDA_TOOLKIT_ROOT_DIR"}

// pathsIn yields the entries of a CMake cache that are paths, less those in a
// view, whose stand-ins hand over to the build's own.
func pathsIn(cache string) iter.Seq2[string, string] {
	return func(yield func(name, path string) bool) {
		text, _ := textfile.Read(cache, maxCacheSize)
		for line := range strings.Lines(text) {
			key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
			name, _, _ := strings.Cut(key, ":")
			dir, inView := view.Containing(value)
			if !filepath.IsAbs(value) || strings.HasPrefix(line, "//") || inView && probe.Exists(string(dir)) {
				continue
			}
			if !yield(name, value) {
				return
			}
		}
	}
}

func configureAgain(cache string) string {
	return "Delete " + environ.Quote(cache) + " and configure again with `nvshim run --`."
}

// Bypass reports a CMake folder that was configured with a real nvcc, and so goes around nvshim.
func Bypass(folder string) (toolchains.Problem, bool) {
	cache := filepath.Join(folder, cacheName)
	for name, path := range pathsIn(cache) {
		if slices.Contains(compilerEntries, name) && environ.IsProgram(path) && probe.IsCompiler(path) {
			cause := fmt.Sprintf("%s sets %s to %s, so its compiles go around nvshim", cache, name, path)
			return toolchains.Problem{ID: toolchains.ViewID, Cause: cause, Cure: configureAgain(cache)}, true
		}
	}
	return toolchains.Problem{}, false
}

func (r *Report) checkCMakeCache(cache string) {
	cure, toolkitReported := configureAgain(cache), false
	for name, path := range pathsIn(cache) {
		switch {
		case strings.Contains(filepath.Base(path), "cudadevrt"):
			r.checkDeviceRuntime(path, cure)
		case slices.Contains(toolkitEntries, name) && !toolkitReported:
			toolkit, err := r.ToolkitOf(path)
			if toolkitReported = err != nil || toolkit.NVCC != r.Choice.Toolkit.NVCC; err != nil {
				r.add("mixed-toolkits", cure, "%s sets %s to %s, where there is no toolkit", cache, name, path)
			} else if toolkitReported {
				r.add("mixed-toolkits", cure, "%s sets %s to %s in %s, not to %s", cache, name, toolkit, toolkit.Root, r.Choice.Toolkit)
			}
		}
	}
	if problem, found := Bypass(filepath.Dir(cache)); found && !toolkitReported {
		r.Clashes = append(r.Clashes, problem)
	}
}
