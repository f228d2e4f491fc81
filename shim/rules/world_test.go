package rules

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
)

func init() { _ = flag.Set("rapid.seed", "1") }

const testView = view.Dir("/views/0123456789abcdef-cuda1")

// testWorld has toolkits in /cuda (the chosen one), /cuda-11, /cuda-12 and /conda.
type testWorld struct{}

var testFiles = []string{
	"/cuda/include/cuda_runtime_api.h", "/cuda-11/include/cuda_runtime_api.h", "/cuda-11/include/cudnn.h",
	"/cuda-12/include/cuda_runtime_api.h", "/cuda-12/include/cudnn.h", "/conda/include/cuda_runtime_api.h", "/conda/conda-meta",
	"/mock/cuda_runtime_api.h", "/cuda-11/lib/libcudart.so", "/EHfile",
	string(testView) + "/include/cuda_runtime_api.h", string(testView) + "/lib64/libcudart.so", string(testView) + "/lib64/libcudadevrt.a",
}

func (testWorld) Exists(path ...string) bool {
	return slices.Contains(testFiles, filepath.ToSlash(filepath.Join(path...)))
}

func (testWorld) SameFile(a, b string) bool { return filepath.Clean(a) == filepath.Clean(b) }

func (w testWorld) LinkTarget(path string) string {
	if w.Exists(path) {
		return "/cuda/lib/" + filepath.Base(path)
	}
	return ""
}

func (testWorld) HeadersRelease(dir string) (toolchains.Version, bool) {
	if strings.Contains(dir, "11") {
		return toolchains.V(11, 8), true
	}
	return toolchains.V(12, 0), !strings.Contains(dir, "mock")
}

func testGCC(major int) toolchains.Host {
	return toolchains.Host{Family: toolchains.GCC, Version: toolchains.V(major, 1), CXX: fmt.Sprint("g++-", major), CC: fmt.Sprint("gcc-", major)}
}

func (testWorld) Host(name string) (toolchains.Host, error) {
	for major := 11; major <= 15; major++ {
		if host := testGCC(major); name == host.CXX {
			return host, nil
		}
	}
	if name == "nvc++" {
		return toolchains.Host{}, toolchains.ErrOtherCompiler
	}
	return toolchains.Host{}, toolchains.ErrNoSuchCompiler
}

func (testWorld) DefaultHost() string { return "gcc-12" }

// testBuild reads "12.4 7.5,8.6 native driver=12.0".
func testBuild(t interface{ Fatal(...any) }, description string) *Build {
	words := strings.Fields(description)
	release, err := toolchains.ParseVersion(words[0])
	if err != nil {
		t.Fatal(err)
	}
	build := &Build{View: testView, Host: testGCC(12), Toolkit: toolchains.Toolkit{
		Version: release, Archs: toolchains.ArchsOf(release), Includes: []string{"/cuda/include"},
		Limits: toolchains.HostLimits{NewestGCC: 13}, GCCLikeOptions: []string{"-Wreorder", "-fnew-in-nvcc"},
	}}
	for _, word := range words[1:] {
		if driver, ok := strings.CutPrefix(word, "driver="); ok {
			build.Target.Driver, err = toolchains.ParseVersion(driver)
		} else if word == "native" {
			build.Native = true
		} else {
			build.Target.GPUs, err = toolchains.ParseGPUs(word)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return build
}

// rewritten returns the planned line for a.cu, without the changes that every compile gets.
func rewritten(t *testing.T, description, words string, repairs Repairs) (string, Plan, error) {
	t.Helper()
	build := testBuild(t, description)
	build.Skip = []string{"not-pic", "cuda13-template-stub"}
	plan, err := ForNVCC(build, testWorld{}, args.Split(args.NVCC, strings.Split(strings.TrimSpace("a.cu "+words), " ")...), repairs)
	return strings.ReplaceAll(strings.TrimSpace(strings.Replace(strings.Join(plan.Line.Words(), " "), "a.cu", "", 1)), string(testView), "VIEW"), plan, err
}
