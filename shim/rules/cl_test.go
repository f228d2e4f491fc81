package rules

import (
	"path/filepath"
	"strings"
	"testing"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// msvcWorld knows compilers by names such as 14.39:386:amd64, for what they run on and compile for.
type msvcWorld struct{ testWorld }

func (msvcWorld) Host(name string) (toolchains.Host, error) {
	parts := append(strings.Split(name, ":"), "amd64", "amd64")
	version, err := toolchains.ParseVersion(parts[0])
	if name == "clang-cl" {
		return toolchains.Host{}, toolchains.ErrOtherCompiler
	} else if err != nil {
		return toolchains.Host{}, toolchains.ErrNoSuchCompiler
	}
	return toolchains.Host{Family: toolchains.MSVC, Version: version, CXX: name, RunsOn: parts[1], Machine: parts[2]}, nil
}

func withMSVC(t *testing.T, dialect args.Dialect, words string, repairs Repairs) string {
	t.Helper()
	build := testBuild(t, "12.2")
	build.Host, _ = msvcWorld{}.Host("14.39")
	build.Toolkit.Limits.NewestMSVC = 1939
	line := args.Split(dialect, strings.Fields(words)...)
	var plan Plan
	var err error
	if dialect == args.CL {
		plan = ForHost(dialect, build, msvcWorld{}, line, repairs)
	} else if plan, err = ForNVCC(build, msvcWorld{}, line, repairs); err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(filepath.ToSlash(strings.Join(plan.Line.Words(), " ")), string(testView), "VIEW")
}

func TestNVCCGetsAFittingCL(t *testing.T) {
	const own = "-ccbin 14.39 -use-local-env"
	for words, want := range map[string]string{
		"":                                     own,
		"-m32 --machine 32 --m32":              own,
		"-ccbin 14.39:386:386":                 own,
		"-ccbin 14.39:amd64:386":               own,
		"-ccbin 14.39:386:amd64":               own,
		"-ccbin 14.44":                         own,
		"-ccbin g++ --force-cl-env-setup":      own,
		"--use-local-env -m64":                 "--use-local-env -m64 -ccbin 14.39",
		"-ccbin 14.29":                         "-ccbin 14.29 -use-local-env",
		"-ccbin clang-cl":                      "-ccbin clang-cl",
		"-ccbin 14.39:amd64:arm64":             "-ccbin 14.39:amd64:arm64",
		"-ccbin " + testView.StandIn("cl.exe"): own,
	} {
		if got := withMSVC(t, args.NVCC, "-c a.cu "+words, Repairs{}); got != "-c a.cu "+want {
			t.Errorf("%s: got %s", words, got)
		}
	}
}

func TestNVCCsFlagsFitCL(t *testing.T) {
	for words, want := range map[string]string{
		"/EHsc /DA=1 /std:c++17 -bigobj":           "-Xcompiler /EHsc -DA=1 -std=c++17 -Xcompiler -bigobj",
		"-fPIC -Wextra -fopenmp -std=gnu++17 -lm":  "-Xcompiler /openmp -std=c++17",
		"-Xcompiler -fPIC,/MD,-Wno-unused,-W4,-O3": "-Xcompiler /MD -Xcompiler -W4 -Xcompiler /O2",
		"-Xcompiler -O3,/RTC1":                     "-Xcompiler /RTC1",
		"-Xcompiler /I/cuda/include":               "-IVIEW/include",
		// These work as they are, or have no counterpart that is safe.
		"-Xcompiler -fopenmp,-Wall -fwrapv -lcublas":     "-Xcompiler -fopenmp,-Wall -fwrapv -lcublas",
		"-forward-unknown-to-host-compiler -bigobj -EHa": "-forward-unknown-to-host-compiler -bigobj -EHa",
	} {
		if got := withMSVC(t, args.NVCC, "-c a.cu "+words, Repairs{}); got != "-c a.cu "+want+" -ccbin 14.39 -use-local-env" {
			t.Errorf("%s: got %s", words, got)
		}
	}
}

func TestCLsOwnLine(t *testing.T) {
	for words, want := range map[string]string{
		"/c a.cpp -I/cuda/include -std=c++17 -Werror -W3":  "/c a.cpp /IVIEW/include /std:c++17 -W3",
		"/c a.cpp -std=c++17 /std:c++20 -include b.h":      "/c a.cpp /std:c++20 /FIb.h",
		"/c a.cpp /external:I /cuda/include":               "/c a.cpp /IVIEW/include",
		"/c a.cpp /external:I /cuda/include /external:W0":  "/c a.cpp /external:IVIEW/include /external:W0",
		"a.cpp -lcudart -L/conda/conda-meta /link /DEBUG ": "a.cpp cudart.lib /link /LIBPATH:/conda/conda-meta /DEBUG /LIBPATH:" + strings.Replace(filepath.ToSlash(testView.Lib()), string(testView), "VIEW", 1),
	} {
		if got := withMSVC(t, args.CL, words, Repairs{}); got != want {
			t.Errorf("%s: got %s", words, got)
		}
	}
	if got := withMSVC(t, args.CL, "a.cpp /link /DEBUG", Repairs{SupplyHeaders: true}); got != "a.cpp /IVIEW/include /link /DEBUG" {
		t.Errorf("an added option went to the linker: %s", got)
	}
}
