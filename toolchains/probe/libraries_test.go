//go:build unix

package probe

import (
	"strings"
	"testing"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

func TestLibraries(t *testing.T) {
	const cudnnWheel = "site/nvidia/cudnn/include/cudnn.h site/nvidia/cudnn/lib/libcudnn.so.9 site/nvidia_cudnn_cu12-9.1.dist-info/RECORD "
	const fromWheel = "cudnn site/nvidia/cudnn/include site/nvidia/cudnn/lib"
	target := "env/targets/" + TargetName()
	tests := []struct {
		name            string
		major           int
		variable, files string
		want            string
	}{
		{"a wheel", 12, "", cudnnWheel, fromWheel},
		{"a wheel for another release", 11, "", cudnnWheel, ""},
		{"wheels for two releases in one folder", 12, "", cudnnWheel + "site/nvidia_cudnn_cu11-9.1.dist-info/RECORD", ""},
		{"the toolkit's own comes first", 12, "", cudnnWheel + "cuda/include/cudnn.h", ""},
		{"CUDA 13's shared folder", 13, "", "site/nvidia/cu13/include/cublas_v2.h site/nvidia/cu13/lib/libcublas.so.13",
			"cublas site/nvidia/cu13/include site/nvidia/cu13/lib"},
		{"a wheel outside nvidia", 12, "", "site/cusparselt/include/cusparseLt.h site/cusparselt/lib/libcusparseLt.so.0 site/nvidia_cusparselt_cu12-0.6.dist-info/RECORD",
			"cusparselt site/cusparselt/include site/cusparselt/lib"},
		{"headers alone", 12, "", "site/nvidia/nvtx/include/nvtx3/nvToolsExt.h site/nvidia_nvtx_cu12-12.4.dist-info/RECORD", "nvtx site/nvidia/nvtx/include"},

		{"the Python's conda environment", 11, "", "env/conda-meta/cudatoolkit-11.8.0-h1.json env/include/nccl.h env/lib/libnccl.so env/lib64/libgomp.so",
			"nccl env/include env/lib"},
		{"conda's targets folder", 12, "", "env/conda-meta/cuda-version-12.4-h1.json " + target + "/include/cublas_v2.h " + target + "/lib/libcublas.so",
			"cublas " + target + "/include " + target + "/lib"},
		{"conda for another release", 12, "", "env/conda-meta/cuda-version-11.8-h1.json env/conda-meta/cuda-python-12.1-h1.json env/include/nccl.h", ""},
		{"the active conda environment", 12, "CONDA_PREFIX", "named/conda-meta/cuda-cudart-12.1.1-0.json named/Library/include/cudnn.h named/Library/lib/cudnn.lib",
			"cudnn named/Library/include named/Library/lib"},

		{"a variable beats a wheel", 12, "CUDNN_PATH", cudnnWheel + "named/include/cudnn.h named/lib64/libcudnn.so", "cudnn named/include named/lib64"},
		{"a variable gives only its own library", 12, "NCCL_ROOT", "named/include/nccl.h named/include/cublas_v2.h named/lib/libnccl.so", "nccl named/include named/lib"},
		{"a variable names another release's toolkit", 12, "CUDNN_PATH", cudnnWheel + "named/include/cudnn.h named/include/cuda_runtime_api.h named/include/driver_types.h", fromWheel},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			files := map[string]string{}
			for _, name := range strings.Fields(test.files) {
				files[name] = "#define CUDART_VERSION 11080\n"
			}
			root := plant(t, files) + "/"
			p := Prober{Env: environ.Env{test.variable + "=" + root + "named"}}
			toolkit := toolchains.Toolkit{Version: toolchains.V(test.major, 4), Includes: []string{root + "cuda/include"}}
			var found []string
			for _, library := range p.Libraries(toolkit, toolchains.Python{Executable: root + "env/bin/python", SitePackages: []string{root + "site"}}) {
				found = append(found, library.Name, library.Include, library.Lib)
			}
			if got := strings.TrimSpace(strings.ReplaceAll(strings.Join(found, " "), root, "")); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
