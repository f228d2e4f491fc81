package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// fakes holds the script commands that install fake tools.
type fakes struct{ program string }

func write(ts *testscript.TestScript, path, text string) {
	path = ts.MkAbs(path)
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, []byte(text), 0o644))
}

func (f fakes) install(ts *testscript.TestScript, path string, part ...string) {
	path = environ.Exe(ts.MkAbs(path))
	write(ts, path+".fake", strings.Join(part, "\n"))
	_ = os.Remove(path)
	// Each is a file of its own, as real tools are.
	program, err := os.ReadFile(f.program)
	ts.Check(err)
	ts.Check(os.WriteFile(path, program, 0o755))
}

// fake PATH KEY=VALUE... installs any tool.
func (f fakes) any(ts *testscript.TestScript, _ bool, arguments []string) {
	f.install(ts, arguments[0], arguments[1:]...)
}

// toolkit DIR RELEASE [conda|debian|pip] installs a toolkit. For debian, DIR is
// the root of the system; for pip, it is site-packages.
func (f fakes) toolkit(ts *testscript.TestScript, _ bool, arguments []string) {
	root := arguments[0]
	release, err := toolchains.ParseVersion(arguments[1])
	ts.Check(err)
	include, lib, nvvm := root+"/include", root+"/lib64", root+"/nvvm"
	switch strings.Join(arguments[2:], "") {
	case "conda":
		write(ts, root+"/conda-meta/history", "")
		include, lib = root+"/targets/"+probe.TargetName()+"/include", root+"/targets/"+probe.TargetName()+"/lib"
	case "debian":
		include, lib, root = root+"/usr/include", root+"/usr/lib/x86_64-linux-gnu", root+"/usr/lib/nvidia-cuda-toolkit"
		write(ts, include+"/stdio.h", "")
		nvvm = root
	case "pip":
		root += fmt.Sprint("/nvidia/cu", release.Major)
		include, lib, nvvm = root+"/include", root+"/lib", root+"/nvvm"
	}
	newestGCC := 11
	if i := slices.IndexFunc(toolchains.Releases, func(r toolchains.Release) bool { return r.Version == release.Release() }); i >= 0 {
		newestGCC = toolchains.Releases[i].NewestGCC
	}
	newestMSVC := 1950
	if release.Less(toolchains.V(12, 4)) {
		newestMSVC = 1940
	}
	archs := toolchains.ArchsOf(release)
	f.install(ts, root+"/bin/nvcc", "name=nvcc "+release.Release().String(), "--help=",
		fmt.Sprintf(`--version=nvcc: NVIDIA (R) Cuda compiler driver\nCopyright\nBuilt\nCuda compilation tools, release %s, V%d.%d.%d`,
			release.Release(), release.Major, release.Minor, release.Patch),
		"--list-gpu-arch="+toolchains.JoinArchs(archs, toolchains.Arch.Virtual, `\n`),
		"--list-gpu-code="+toolchains.JoinArchs(archs, toolchains.Arch.String, `\n`))
	files := map[string]string{
		root + "/bin/nvcc.profile":       "TOP = $(_HERE_)/..\nPTXAS_FLAGS += -kept\n",
		include + "/cuda_runtime.h":      "// runtime\n",
		include + "/cuda.h":              "// driver\n",
		include + "/driver_types.h":      "// types\n",
		include + "/cuda_runtime_api.h":  fmt.Sprintf("#define CUDART_VERSION %d\n", release.Major*1000+release.Minor*10),
		include + "/crt/host_config.h":   fmt.Sprintf("#if __GNUC__ > %d\n#endif\n#if (__clang_major__ >= 18)\n#endif\n#if _MSC_VER < 1910 || _MSC_VER >= %d\n#endif\n", newestGCC, newestMSVC),
		lib + "/libcudart.so":            release.String(),
		lib + "/libcudart_static.a":      release.String(),
		lib + "/libcudadevrt.a":          release.String(),
		lib + "/stubs/libcuda.so":        release.String(),
		environ.Exe(nvvm + "/bin/cicc"):  "",
		nvvm + "/libdevice/libdevice.bc": "",
	}
	if environ.Windows {
		maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasPrefix(path, lib+"/") })
		for _, name := range []string{"lib/x64/cudart.lib", "lib/x64/cuda.lib", "lib/x64/cudadevrt.lib", "bin/cudart64.dll"} {
			files[root+"/"+name] = release.String()
		}
	}
	if release.Major >= 13 {
		files[include+"/cccl/thrust/version.h"] = ""
	}
	for path, text := range files {
		write(ts, path, text)
	}
}

// gcc DIR MAJOR [SUFFIX [GLIBC_MINOR]] installs gcc and g++, and with no suffix cc and c++.
func (f fakes) gcc(ts *testscript.TestScript, _ bool, arguments []string) {
	dir, major := arguments[0], arguments[1]
	suffix, glibc := "", "36"
	if len(arguments) > 2 {
		suffix = arguments[2]
	}
	if len(arguments) > 3 {
		glibc = arguments[3]
	}
	names := []string{"gcc", "g++"}
	if suffix == "" {
		names = append(names, "cc", "c++")
	}
	for _, name := range names {
		f.install(ts, filepath.Join(dir, name+suffix), "name="+name+" "+major,
			`-dM=#define __GNUC__ `+major+`\n#define __GNUC_MINOR__ 1\n#define __x86_64__ 1\n#define __GLIBC__ 2\n#define __GLIBC_MINOR__ `+glibc)
	}
}

// gpus DRIVER CAPABILITY... installs an nvidia-smi.
func (f fakes) gpus(ts *testscript.TestScript, _ bool, arguments []string) {
	var rows []string
	for i, capability := range arguments[1:] {
		rows = append(rows, fmt.Sprintf("%d, GPU-%[1]d%[1]d%[1]d%[1]d, Card %[1]d, %s", i, capability))
	}
	f.install(ts, "bin/nvidia-smi", "--query-gpu="+strings.Join(rows, `\n`), "*=| Driver Version: 1.0   CUDA Version: "+arguments[0]+" |")
}
