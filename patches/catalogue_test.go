package patches_test

import (
	"slices"
	"strings"
	"testing"

	"nvshim/patches"
)

func builtInKinds(t *testing.T) patches.Catalogue {
	t.Helper()
	catalogue, err := patches.Load("")
	if err != nil {
		t.Fatal(err)
	}
	return catalogue
}

func TestBuiltInKindsAreComplete(t *testing.T) {
	for _, kind := range builtInKinds(t) {
		t.Run(kind.ID, func(t *testing.T) {
			if err := kind.Validate(); err != nil {
				t.Error(err)
			}
			if err := kind.CheckExamples(); err != nil {
				t.Error(err)
			}
			if kind.Cause == "" || kind.Cure == "" {
				t.Error("a kind needs a cause and a cure")
			}
		})
	}
}

func TestEveryHeaderRepairAndRetryHasAReproducer(t *testing.T) {
	for _, kind := range builtInKinds(t) {
		// The lab has no MSVC. testdata/windows holds what runs with a real one.
		if strings.HasPrefix(kind.ID, "msvc-") {
			continue
		}
		if (kind.EditsToolkit() || len(kind.Retries) > 0) && len(kind.Reproducers) == 0 {
			t.Errorf("%s has no reproducer", kind.ID)
		}
		if len(kind.Retries) > 0 && !slices.ContainsFunc(kind.Reproducers, func(r patches.Reproducer) bool { return r.Expect == "unharmed" }) {
			t.Errorf("%s has no test that valid code is left alone", kind.ID)
		}
	}
}

// kindsShownBy returns the IDs of the kinds that have a symptom in line.
func kindsShownBy(catalogue patches.Catalogue, line string) []string {
	var ids []string
	for _, kind := range catalogue {
		if _, found := patches.Evidence(kind.AllSymptoms(), []string{line}); found {
			ids = append(ids, kind.ID)
		}
	}
	return ids
}

func TestSymptomsTellKindsApart(t *testing.T) {
	catalogue := builtInKinds(t)
	for _, test := range []struct{ line, want string }{
		{`nvcc fatal   : Unsupported gpu architecture 'compute_120'`, "arch-too-new"},
		{`nvcc fatal   : Unsupported gpu architecture 'compute_70'`, "arch-too-old"},
		{`nvcc fatal   : Unsupported gpu architecture 'compute_'`, "arch-missing"},
		{`    arch_list[-1] += '+PTX'`, "arch-missing"},
		{`/usr/bin/ld: cannot find -lcuda: No such file or directory`, "libcuda-not-found"},
		{`/usr/bin/ld: cannot find -lcudart: No such file or directory`, "split-layout"},
		{`a.cpp:9:5: error: no member named 'clockRate' in 'cudaDeviceProp'`, "cuda13-removed-api"},
		{`a.cpp:3:6: error: no template named 'array' in namespace 'std'`, "lost-include"},
		{`a.cpp(3): error C2039: 'mutex': is not a member of 'std'`, "lost-include"},
		{`nvcc error   : 'cicc' died due to signal 9 (Kill signal)`, "out-of-memory"},
		{`OSError: CUDA_HOME environment variable is not set. Please set it to your CUDA install root.`, "toolkit-not-found"},
		{`RuntimeError: CUDA error: no kernel image is available for execution on the device`, "no-kernel-image"},

		// Ordinary mistakes, and lines from builds that pass.
		{line: `a.cu(4): error: identifier "blockSize" is undefined`},
		{line: `a.cu(4): error: too few arguments in function call`},
		{line: `a.cpp:4:20: error: expected template-name before '<' token`},
		{line: `a.cu(7): error: class "cudaDeviceProp" has no member "speed"`},
		{line: `a.cpp:1:10: fatal error: my_cuda.h: No such file or directory`},
		{line: `            operand types are: Vec3 + Vec3`},
		{line: `  cuCtxCreate_v4(&context, params(1, 2), 0, device);`},
		{line: `nvcc fatal   : Unknown option '--no-such-option'`},
		{line: `nvcc warning : Support for offline compilation for architectures prior to '<compute/sm/lto>_75' will be removed`},
		{line: `cpp_dialect.h:90:13: warning: Thrust requires at least C++17. C++14 is deprecated but still supported.`},
		{line: `a.cu:3:1: warning: 'cudaError_t cudaThreadSynchronize()' is deprecated [-Werror=deprecated-declarations]`},
		{line: `-- The CUDA compiler identification is NVIDIA 12.4.131`},
	} {
		if got := strings.Join(kindsShownBy(catalogue, test.line), " "); got != test.want {
			t.Errorf("%s\n\tshows %q, want %q", test.line, got, test.want)
		}
	}
}
