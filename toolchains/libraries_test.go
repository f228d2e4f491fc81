package toolchains

import (
	"slices"
	"testing"
)

func TestLinkName(t *testing.T) {
	for file, want := range map[string]string{
		"libcudart.so.12.4.127": "cudart", "libcudart_static.a": "cudart_static", "cublasLt.lib": "cublasLt", "libnvrtc-builtins.so": "nvrtc-builtins",
	} {
		if got := LinkName(file); got != want {
			t.Errorf("LinkName(%q) = %q, want %q", file, got, want)
		}
	}
}

// conda and Debian keep CUDA's files in folders that hold everything else too.
func TestCUDAFilesAreToldFromTheirNeighbours(t *testing.T) {
	tests := []struct {
		name         string
		is           func(string) bool
		ours, others []string
	}{
		{"IsCUDAHeader", IsCUDAHeader,
			[]string{"cuda_runtime.h", "crt", "thrust", "cub", "nv", "cudnn_ops.h", "nccl.h", "nvtx3", "sm_61_intrinsics.hpp", "cublasLt.h"},
			[]string{"curl", "curses.h", "cups", "ncurses.h", "math.h", "nvme", "smmintrin.h", "zlib.h"}},
		{"IsCUDALib", IsCUDALib,
			[]string{"cudart", "cudart_static", "cudadevrt", "cublasLt", "cudnn_graph", "nccl", "nvrtc-builtins", "nvToolsExt"},
			[]string{"cuda", "nvidia-ml", "curl", "cups", "ncurses", "numa", "npymath", "torch_cuda", ""}},
		{"IsRuntimeLib", IsRuntimeLib, []string{"cudart", "cudadevrt", "culibos"}, []string{"cuda", "cublas", "nvrtc"}},
		{"IsDriverLib", IsDriverLib, []string{"cuda", "nvidia-ml"}, []string{"cudart"}},
	}
	for _, test := range tests {
		for _, name := range slices.Concat(test.ours, test.others) {
			if want := slices.Contains(test.ours, name); test.is(name) != want {
				t.Errorf("%s(%q) = %v", test.name, name, !want)
			}
		}
	}
}

func TestEachLibraryOwnsItsFilesAlone(t *testing.T) {
	libs := map[string]string{"cusparse": "cusparse", "cusparseLt": "cusparselt", "cublasLt": "cublas", "cufftw": "cufft", "nvToolsExt": "nvtx"}
	for _, kind := range LibraryKinds {
		for _, other := range LibraryKinds {
			if kind.OwnsHeader(other.Header) != (kind == other) {
				t.Errorf("%s is wrong about owning %s", kind.Name, other.Header)
			}
		}
		for lib, owner := range libs {
			if kind.OwnsLib(lib) != (kind.Name == owner) {
				t.Errorf("%s is wrong about owning -l%s", kind.Name, lib)
			}
		}
	}
}
