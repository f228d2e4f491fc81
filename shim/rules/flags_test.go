//go:build unix

package rules

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"nvshim/patches"
	"nvshim/shim/args"
)

func TestFlagsAndPaths(t *testing.T) {
	for _, test := range []struct{ name, line, want string }{
		{"gcc's flags", "-fPIC -Wall -march=x -Ofast -pthread -ggdb", "-Xcompiler -fPIC -Xcompiler -Wall -Xcompiler -march=x -Xcompiler -Ofast -Xcompiler -pthread -Xcompiler -ggdb"},
		{"nvcc's own", "-Wreorder -fnew-in-nvcc=1 -fmad=false --future", "-Wreorder -fnew-in-nvcc=1 -fmad=false --future"},
		{"commas", "-fsanitize=a,b", `-Xcompiler -fsanitize=a\,b`},
		{"$ORIGIN", "-Wl,-rpath,$ORIGIN/lib", `-Xcompiler '-Wl\,-rpath\,$ORIGIN/lib'`},
		{"$ORIGIN though forwarded", "-forward-unknown-to-host-compiler -fPIC -Wl,-R$ORIGIN", `-forward-unknown-to-host-compiler -fPIC -Xcompiler '-Wl\,-R$ORIGIN'`},
		{"a separate value", "-z now -iquote q", "-Xcompiler -z,now -Xcompiler -iquote,q"},
		{"link order", "x.a -Wl,--whole-archive y.a -lz -Wl,--no-whole-archive -lm", "x.a -Xlinker --whole-archive -Xlinker y.a -Xlinker -lz -Xlinker --no-whole-archive -lm"},
		{"gnu++", "-std=gnu++17", "-std=c++17 -Xcompiler -std=gnu++17"},
		{"draft standards, and C's", "-std=c++1z -std=gnu11", "-std=c++17"},
		{"gcc's -Werror", "-Werror=format-security -Werror=reorder -Werror b.cpp", "-Xcompiler -Werror=format-security -Werror=reorder -Xcompiler -Werror b.cpp"},
		{"other spellings", "-isystema -MFb -x cuda libz.so.1 -static-global-template-stub=false", "-isystem a -MF b -x cu -Xlinker libz.so.1"},
		{"MSVC's flags", "/EHsc /DX=1 /std:c++17 -Xcompiler /bigobj,-O2 /EHfile /Data.cu", "-DX=1 -std=c++17 -Xcompiler -O2 /EHfile /Data.cu"},

		{"a compiler that fits", "-ccbin g++-11", "-ccbin g++-11"},
		{"only the last -ccbin counts", "-ccbin g++-11 -ccbin=g++-15", "-ccbin g++-12"},
		{"a compiler of another family", "-ccbin nvc++", "-ccbin nvc++"},

		{"the toolkit's own headers", "-Ia,/cuda/include -isystem=/cuda/include/", "-Ia -IVIEW/include -isystem VIEW/include"},
		{"through -Xcompiler", "-Xcompiler -O1,-I/cuda/include", "-Xcompiler -O1 -IVIEW/include"},
		{"among other words", "-Xcompiler=-O1\t-I/cuda/include", "-IVIEW/include -Xcompiler -O1"},
		{"another major release", "-I/cuda-11/include", "-IVIEW/include"},
		{"a library that only the other toolkit has", "-I/cuda-12/include", "-IVIEW/include -I/cuda-12/include"},
		{"a shared folder", "-I/conda/include -isystem /cuda/include", "-IVIEW/include -I/conda/include"},
		{"a project's mock of the runtime", "-I/mock", "-I/mock"},
		{"an earlier view", "-I/views/fedcba9876543210-cuda1/include", "-IVIEW/include"},
		{"a stray runtime", "-L/cuda-11/lib /cuda-11/lib/libcudadevrt.a", "-LVIEW/lib64 -L/cuda-11/lib VIEW/lib64/libcudadevrt.a"},
		{"a shared runtime must be found at run time", "-cudart shared", `-cudart shared -Xcompiler -Wl\,-rpath\,/cuda/lib`},
	} {
		if got, _, err := rewritten(t, "12.4", test.line, Repairs{}); err != nil || got != test.want {
			t.Errorf("%s:\n got %s, %v\nwant %s", test.name, got, err, test.want)
		}
	}
}

func TestTheStandardIsOnlyRaised(t *testing.T) {
	for _, test := range []struct {
		line string
		std  int
		want string
	}{
		{"--std c++14 -Xcompiler -std=gnu++1y", 17, "-std=c++17 -Xcompiler -std=gnu++17"},
		{"-std=c++20", 17, "-std=c++20"},
		{"", 14, ""},
		{"", 20, "-std=c++20"},
	} {
		if got, _, _ := rewritten(t, "12.4", test.line, Repairs{Fixes: []Fix{{Retry: patches.Retry{Std: test.std}}}}); got != test.want {
			t.Errorf("%q to C++%d: got %q, want %q", test.line, test.std, got, test.want)
		}
	}
}

func TestRewritingTwiceEqualsRewritingOnce(t *testing.T) {
	pieces := strings.Split(spelledOut("-c|-ptx|-dc|-shared|-E|b.cpp|x.a|-arch=sm_52|-arch sm_90a|-arch=native|-arch=all-major|<61:sm_61>|<80:[sm_80,compute_80]>|"+
		"<120:sm_120>|<86:lto_86>|-ccbin g++-15|-ccbin g++-6|-ccbin g++-11|-I/cuda/include|-Ia,/cuda-11/include|-I/cuda-12/include|-isystem /conda/include|"+
		"-I/conda/include|-L/cuda-11/lib|/cuda-11/lib/libcudadevrt.a|-lcudart|-fPIC|-Wl,-rpath,$ORIGIN|-Wl,--as-needed|-z now|/EHsc|/O2|-std=gnu++14|--future"), "|")
	builds := []string{"11.8", "12.4 7.5", "12.4 12.0", "12.4 8.6,9.0 native", "13.0 9.0 driver=12.4", "13.2 8.0 native"}
	fixes := []Fix{{Retry: patches.Retry{Std: 17, Define: []string{"A"}, Include: []string{"cstdint"}, Drop: []string{"--future"}}}}
	rapid.Check(t, func(t *rapid.T) {
		build := testBuild(t, rapid.SampledFrom(builds).Draw(t, "build"))
		words := strings.Fields("a.cu " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "pieces"), " "))
		repairs := Repairs{Fixes: fixes[:rapid.IntRange(0, 1).Draw(t, "fixes")]}
		once, err := ForNVCC(build, testWorld{}, args.Split(args.NVCC, words...), repairs)
		if err != nil {
			return
		}
		twice, err := ForNVCC(build, testWorld{}, args.Split(args.NVCC, once.Line.Words()...), repairs)
		if err != nil || !slices.Equal(once.Line.Words(), twice.Line.Words()) {
			t.Fatalf("once  %q\ntwice %q, %v", once.Line.Words(), twice.Line.Words(), err)
		}
		if !slices.Equal(words, once.Line.Words()) && len(once.Changes) == 0 {
			t.Fatalf("%q has no reason", once.Line.Words())
		}
	})
}
