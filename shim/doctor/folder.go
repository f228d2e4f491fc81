package doctor

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"nvshim/shim/inspect"
	"nvshim/toolchains"
	"nvshim/toolchains/probe"
)

const maxEntries = 500_000

// checkFolder finds what a build folder has kept of another toolkit.
func (r *Report) checkFolder(folder string) error {
	if _, err := os.ReadDir(folder); err != nil {
		return &toolchains.Problem{Cause: fmt.Sprintf("cannot read the build folder: %v", err), BadInput: true}
	}
	entries := 0
	return fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(folder, name)
		switch entries++; {
		case entries > maxEntries:
			return &toolchains.Problem{Cause: fmt.Sprintf("%s holds more files than the limit of %d", folder, maxEntries), Cure: "Name the build's own folder.", BadInput: true}
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && name != "." && (entry.Name() == ".git" || probe.Exists(path, "conda-meta") || probe.Exists(path, "bin", "nvcc.profile")):
			return fs.SkipDir // a toolkit's own files are no strays
		case entry.Name() == cacheName:
			r.checkCMakeCache(path)
		case strings.Contains(entry.Name(), "cudadevrt") && !entry.IsDir():
			r.checkDeviceRuntime(path, "Delete it and build again with `nvshim run --`.")
		}
		return nil
	})
}

func (r *Report) checkDeviceRuntime(path, cure string) {
	toolkit := r.Choice.Toolkit
	if extension := filepath.Ext(path); extension != ".a" && extension != ".lib" {
		return
	}
	for _, dir := range toolkit.LibDirs {
		for _, name := range []string{"libcudadevrt.a", "cudadevrt.lib"} {
			if sameContent(path, filepath.Join(dir, name)) {
				return
			}
		}
	}
	whose := "another toolkit's"
	if release, err := inspect.Release(path); err == nil && !release.IsZero() {
		whose = "CUDA " + release.Release().String() + "'s"
	}
	r.add("stray-device-runtime", cure, "%s is %s, not %s's; the GPU rejects code that is linked with it", path, whose, toolkit)
}

func sameContent(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA != nil || errB != nil || first.Size() != second.Size() {
		return false
	}
	one, errA := os.ReadFile(a)
	other, errB := os.ReadFile(b)
	return errA == nil && errB == nil && bytes.Equal(one, other)
}
