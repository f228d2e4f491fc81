package toolchains

import (
	"path"
	"slices"
	"strings"
)

// Library is a CUDA library that is installed apart from the toolkit, such as
// cuDNN from a wheel.
type Library struct {
	Name    string `json:"name"`
	Include string `json:"include_dir"`
	Lib     string `json:"lib_dir"`
}

// RuntimeHeader shows a folder to hold the CUDA runtime's headers.
const RuntimeHeader = "cuda_runtime_api.h"

// LibraryKind tells a library's files from others in a shared folder.
type LibraryKind struct {
	Name    string
	Header  string // shows that the library is there
	Headers string // globs, separated by spaces
	Libs    string // names as -l gives them, as globs
}

// LibraryKinds lists the libraries that may come from outside the toolkit.
var LibraryKinds = []LibraryKind{
	{"cublas", "cublas_v2.h", "cublas* nvblas.h", "cublas* nvblas"},
	{"cudnn", "cudnn.h", "cudnn*", "cudnn*"},
	{"cufft", "cufft.h", "cufft* cudalibxt.h", "cufft*"},
	{"cufile", "cufile.h", "cufile*", "cufile*"},
	{"cupti", "cupti.h", "cupti* generated_cuda* nvperf* cuda_stdint.h", "cupti* nvperf*"},
	{"curand", "curand.h", "curand*", "curand*"},
	{"cusolver", "cusolverDn.h", "cusolver*", "cusolver*"},
	{"cusparse", "cusparse.h", "cusparse.h cusparse_*", "cusparse cusparse_*"},
	{"cusparselt", "cusparseLt.h", "cusparseLt*", "cusparseLt*"},
	{"nccl", "nccl.h", "nccl*", "nccl*"},
	{"npp", "npp.h", "npp*", "npp*"},
	{"nvjitlink", "nvJitLink.h", "nvJitLink*", "nvJitLink*"},
	{"nvjpeg", "nvjpeg.h", "nvjpeg*", "nvjpeg*"},
	{"nvrtc", "nvrtc.h", "nvrtc*", "nvrtc*"},
	{"nvtx", "nvtx3", "nvtx3 nvToolsExt*", "nvToolsExt nvtx3interop"},
}

const (
	coreHeaders = "builtin_types.h cccl channel_descriptor.h common_functions.h cooperative_groups* crt cub cuComplex.h " +
		"cuda* device_*functions.h* device_launch_parameters.h device_types.h driver_functions.h driver_types.h " +
		"fatbinary* host_config.h host_defines.h library_types.h math_constants.h math_functions.h mma.h nv " +
		"nvfunctional nvFatbin.h nvml.h nvPTXCompiler.h nvvm.h sm_[0-9]* surface_*.h texture_*.h thrust vector_functions.h* vector_types.h"
	coreLibs = "cudart* cudadevrt culibos cufilt nvfatbin* nvptxcompiler* nvvm"
)

func matchesAny(globs, name string) bool {
	for glob := range strings.FieldsSeq(globs) {
		if ok, _ := path.Match(glob, name); ok {
			return true
		}
	}
	return false
}

// LinkName returns the name that -l gives for a library's file: "cudart" for
// libcudart.so.12 or cudart.lib.
func LinkName(file string) string {
	name, _, _ := strings.Cut(file, ".")
	return strings.TrimPrefix(name, "lib")
}

// OwnsHeader reports whether an include folder's entry belongs to the library.
func (k LibraryKind) OwnsHeader(entry string) bool { return matchesAny(k.Headers, entry) }

// OwnsLib reports whether what -l calls name belongs to the library.
func (k LibraryKind) OwnsLib(name string) bool { return matchesAny(k.Libs, name) }

// Kind returns the library's entry in LibraryKinds.
func (l Library) Kind() LibraryKind {
	return LibraryKinds[slices.IndexFunc(LibraryKinds, func(kind LibraryKind) bool { return kind.Name == l.Name })]
}

// IsCUDAHeader reports whether an include folder's entry is part of CUDA.
func IsCUDAHeader(entry string) bool {
	return matchesAny(coreHeaders, entry) || slices.ContainsFunc(LibraryKinds, func(k LibraryKind) bool { return k.OwnsHeader(entry) })
}

// IsRuntimeLib reports whether what -l calls name must come from the very
// toolkit that compiles the code.
func IsRuntimeLib(name string) bool { return matchesAny(coreLibs, name) }

// IsCUDALib reports whether what -l calls name is part of CUDA, the driver aside.
func IsCUDALib(name string) bool {
	if !strings.HasPrefix(name, "cu") && !strings.HasPrefix(name, "n") {
		return false
	}
	return IsRuntimeLib(name) || slices.ContainsFunc(LibraryKinds, func(k LibraryKind) bool { return k.OwnsLib(name) })
}

// IsDriverLib reports whether what -l calls name comes with the driver, so that
// a toolkit holds only a stub of it.
func IsDriverLib(name string) bool { return name == "cuda" || name == "nvidia-ml" }

// IsNVIDIALib reports whether what -l calls name is part of CUDA or of the driver.
func IsNVIDIALib(name string) bool { return IsCUDALib(name) || IsDriverLib(name) }
