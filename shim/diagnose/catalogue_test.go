package diagnose

import (
	"strings"
	"testing"

	"nvshim/patches"
)

// The lines are in the tools' own words, around names made up for the test.
func TestBuiltInCauses(t *testing.T) {
	catalogue := must(patches.Load(""))
	for _, c := range []struct{ want, log string }{
		{"candle-bf16", `Error: DriverError(CUDA_ERROR_NOT_FOUND, "named symbol not found") when loading cast_f32_bf16`},
		{"msvc-32-bit", `thread 'main' panicked at src\lib.rs:9:9:` + "\n" + `nvcc error: "C:\\CUDA\\include\\cuda_fp16.hpp(1902): ` +
			`error: asm operand type size(8) does not match type/size implied by constraint 'r'\r\n\r\n"`},
		{"entry-point-on-cuda11", "driver.cpp:9:3: error: ‘cudaDriverEntryPointQueryResult’ was not declared in this scope\n" +
			"driver.cpp:10:7: error: ‘status’ was not declared in this scope\nninja: build stopped: subcommand failed."},
		{"nvrtc-newer-than-headers", `C:\CUDA\include\cooperative_groups/details/helpers.h(453): error: ` +
			`identifier "cudaCGGetIntrinsicHandle" is undefined` + "\nRuntimeError: nvrtc compile failed."},
		{"stray-device-runtime", "[error] CUDA_ERROR_INVALID_SOURCE: device kernel image is invalid"},

		{"no-kernel-image", "RuntimeError: CUDA error: no kernel image is available for execution on the device"},
		{"ptx-newer-than-driver", "CUDA error: the provided PTX was compiled with an unsupported toolchain."},
		{"kernel-not-found", "RuntimeError: CUDA error: named symbol not found"},
		{"nvrtc-architecture", "nvrtc: error: invalid value for --gpu-architecture (-arch)"},
		{"nvrtc-builtins", "nvrtc: error: failed to open libnvrtc-builtins.so.12.4."},
		{"split-layout", `k.cu(1): catastrophic error: could not open source file "cuda_fp16.h" (no directories in search list)`},
		{"driver-unusable", "Failed to initialize NVML: Driver/library version mismatch"},
		{"stale-extension", "ImportError: /venv/ops.so: undefined symbol: _ZN3c104cuda9SetDeviceEi"},
		{"libstdcxx-too-old", "ImportError: /env/lib/libstdc++.so.6: version `GLIBCXX_3.4.32' not found (required by /env/ops.so)"},

		{"toolkit-not-found", "CMake Error at FindPackageHandleStandardArgs.cmake:230 (message):\n  Could NOT find CUDA (missing: CUDA_NVCC_EXECUTABLE)"},
		{"toolkit-too-old", `  Could NOT find CUDAToolkit: Found unsuitable version "11.8.89", but required`},
		{"mixed-toolkits", "Command-line error: invalid option: --orig_src_path_name"},
		{"host-compiler-missing", "g++-6: No such file or directory"},
		{"host-flags", "nvcc fatal   : 'arch=haswell': expected a number"},
		{"gcc-too-new", "/usr/include/c++/16/type_traits(900): error: type name is not allowed\n" +
			`/usr/include/c++/16/bits/stl_pair.h(12): error: identifier "uint64_t" is undefined`},
		{"gcc-too-new", "RuntimeError: The current installed version of g++ (14.2.0) is greater than the maximum required version by CUDA 12.4."},
		{"gcc-too-old", "RuntimeError: The current installed version of g++ (4.8.5) is less than the minimum required version by CUDA 11.8 (6.0.0)."},
		{"glibc-too-new", `/usr/include/stdlib.h(600): error: attribute "__malloc__" does not take arguments`},
		{"cuda13-removed-features", "fft.cpp:9:8: error: 'CUFFT_LICENSE_ERROR' was not declared in this scope"},
		{"arch-too-low", "ptxas k.ptx, line 30; error   : Feature 'cp.async' requires .target sm_80 or higher"},
		{"device-link-missing", "k.cudafe1.cpp:(.text+0x1c): undefined reference to `__cudaRegisterLinkedBinary_1a2b_4_k_cu_3c4d'"},
		{"msvc-two-compilers", "nvcc fatal   : Compiler 'cl.exe' in PATH different than the one specified with -ccbin"},
		{"out-of-memory", "[3/9] Building CUDA object k.o\nKilled\nninja: build stopped: subcommand failed."},
		{"cuda13-template-stub", "/usr/bin/ld: app: hidden symbol `_Z4fillIiEvPT_S0_' isn't defined"},

		// A warning that the build survives is not the cause when an error has one.
		{"arch-too-new", "setup.py:9: UserWarning: Found no NVIDIA driver on your system.\n" +
			"nvcc fatal   : Unsupported gpu architecture 'compute_120'"},

		// Ordinary mistakes, among lines that builds which pass also print.
		{"", "-- Could NOT find CUDA (missing: CUDA_NVCC_EXECUTABLE)\nmain.c:3:1: error: expected ';' before '}' token"},
		{"", "No CUDA runtime is found, using CUDA_HOME='/opt/cuda'\n" + `k.cu(4): error: identifier "n_rows" is undefined`},
		{"", "k.cpp:7:8: error: duplicate case value\n    7 |   case CUDA_ERROR_INVALID_SOURCE:\n      |        ^~~~"},
		{"", "k.cpp:1:10: fatal error: tools/gcc: No such file or directory"},
	} {
		got := ""
		if findings := must(Log(strings.NewReader(c.log), catalogue)); len(findings) > 0 {
			got = findings[0].ID
		}
		if got != c.want {
			t.Errorf("got %q, want %q for:\n%s", got, c.want, c.log)
		}
	}
}
