package caching

import (
	"os"
	"strings"
	"testing"

	"nvshim/shim/args"
	"nvshim/shim/rules"
	"nvshim/toolchains"
)

func TestCachesOnlyWhatAHitCanReproduce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"k.cu", "k.cpp", "k.o", "k.d", "forced.h", "settings"} {
		if err := os.WriteFile(name, nil, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		dialect          args.Dialect
		host             toolchains.Family
		line             string
		cached, uncached []string
	}{
		{
			args.NVCC, toolchains.GCC, "-c k.cu -o k.o",
			[]string{"", "-g -MD -MF k.d", "-Xcompiler -fPIC,-O3,-g", "-Xptxas -v", "-Xcompiler -include,forced.h", "-DLIST=settings", "-Xcudafe --diag_suppress=186"},
			[]string{
				"--keep", "-Xcompiler --coverage", "--coverage", "-Xcompiler=-O2,-gsplit-dwarf", "-Xcompiler -fprofile-use", "-Xcompiler @settings",
				"-Xcompiler -MD", "-Xcompiler -fsanitize-ignorelist=settings", "-Xptxas -optf,settings", "--ptxas-options=--options-file=settings",
			},
		},
		{
			args.NVCC, toolchains.MSVC, "-c k.cu -o k.o",
			[]string{"-Xcompiler -MD,/EHsc,/Z7"},
			[]string{"-g", "-Xcompiler /Zi", "-Xcompiler -FAs"},
		},
		{
			args.GCC, toolchains.GCC, "-c k.cpp -o k.o",
			[]string{"-g -MD -MT k.o -MF k.d", "-include forced.h", "-march=native"},
			[]string{"-fstack-usage", "-Wa,-al=listing", "-specs=settings", "-include-pch settings"},
		},
	} {
		for want, options := range map[bool][]string{true: c.cached, false: c.uncached} {
			for _, option := range options {
				line := args.Split(c.dialect, strings.Fields(c.line+" "+option)...)
				plan := rules.Plan{Dialect: c.dialect, Line: line, Phase: args.Object, Host: toolchains.Host{Family: c.host}}
				if got := (Tool{Name: Ccache}).Caches(plan); got != want {
					t.Errorf("%s %s with %s: cached is %v", c.line, option, c.host, got)
				}
			}
		}
	}
}
