//go:build real

package main

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nvshim/patches"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// callerLines are in the forms that CMake, candle's builders and torch use. INCLUDE is the toolkit's.
var callerLines = []string{
	`-forward-unknown-to-host-compiler -DX_EXPORTS --options-file includes.rsp -O3 -DNDEBUG --generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler=-fPIC -std=c++17 -MD -MT a.cu.o -MF a.cu.o.d -x cu -rdc=true -c a.cu -o a.cu.o`,
	`-forward-unknown-to-host-compiler --generate-code=arch=compute_80,code=[compute_80,sm_80] -Xcompiler=-fPIC -Wno-deprecated-gpu-targets -shared -dlink b.o -o link.o -lcudadevrt -lcudart_static -lrt`,
	`--gpu-architecture=sm_75 --ptx --default-stream per-thread --output-directory . -Isrc -IINCLUDE a.cu`,
	`-gencode=arch=compute_90a,code=sm_90a -c -o a.o --default-stream per-thread --expt-relaxed-constexpr -std=c++17 -O3 -Xcompiler -fPIC a.cu`,
	`--lib -o liba.a b.o`,
	`--generate-dependencies-with-compile --dependency-output a.o.d -IINCLUDE -c -c a.cu -o a.o -D__CUDA_NO_HALF_OPERATORS__ --expt-relaxed-constexpr ` +
		`--compiler-options "'-fPIC'" '-DPYBIND11_COMPILER_TYPE="_gcc"' -gencode=arch=compute_86,code=compute_86 -gencode=arch=compute_86,code=sm_86 -std=c++17`,
}

// choices holds groups of options that exclude each other, each in several spellings.
var choices = [][]string{
	{"", "-c", "--compile", "-dc", "--device-w", "-fatbin", "-E", "-lib -o a.a", "-shared b.o -lm,dl"},
	{"", "-arch=sm_80", "--gpu-architecture sm_75", "-arch compute_70 -code=sm_70,sm_75", "-arch=all-major", "-arch=sm_90a",
		`-gencode 'arch=compute_80,code="sm_80,compute_80"' --generate-code=code=sm_90,arch=compute_90`},
	{"", "-O2", "--optimize=3", "-O 1 -g", "-G", "-lineinfo --use_fast_math"},
	{"", "-std=c++14", "--std c++20", "-std c++17 --expt-extended-lambda"},
	{"", "-DA=1,B", `'-DC="x y"'`, `--define-macro='D=a\,b' -U E`, "-D F=$HOME"},
	{"", "-Ia,b", "-I 'c d'", "--include-path=INCLUDE", "-isystem e", "-isystem=INCLUDE -I=f", `'-I"g,h",INCLUDE'`},
	{"", "-Xcompiler -Wall,-fPIC", "--compiler-options=-O1", "-Xcompiler '-Wall -Wextra'", "-Xcompiler -fno-pie"},
	{"", "-Xptxas -v", "--ptxas-options=-O2,-warn-spills", "-maxrregcount 64", "-Xcudafe --diag_suppress=177", "-Werror all-warnings", "-t1", "-m64"},
	{"", "", "-optf includes.rsp", "--options-file=quoted.rsp", "-optf nested.rsp,quoted.rsp"},
	{"", "", "-ccbin g++-11", "--compiler-bindir=/usr/bin", "-include a.h", "-cudart none", "--default-stream=per-thread"},
}

var optionsFiles = map[string]string{
	"includes.rsp": `-I"my dir" -isystem INCLUDE -Irelative` + "\r\n",
	"quoted.rsp":   `-DQ=\\\"x\\\" "-DR=a b" -DS=\"y\" -DT=a\\,b -DU=c\ d -IINCLUDE -Xcompiler "-DV -DW"`,
	"nested.rsp":   "-DNESTED\n--options-file includes.rsp\n",
	"a.cu":         "", "b.o": "", "a.h": "",
}

// TestTransparency checks that nvshim changes nothing but what explain lists.
func TestTransparency(t *testing.T) {
	nvshim := buildProgram(t, "nvshim", ".")
	env := reproducerEnv(t, nvshim, patches.Reproducer{CUDA: "12.9", Host: "gcc-12"})
	root, dir := env.Get("CUDA_HOME"), t.TempDir()
	include := root + "/targets/x86_64-linux/include"
	for name, text := range optionsFiles {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "INCLUDE", include)), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	lines := slices.Clone(callerLines)
	for random := rand.New(rand.NewPCG(1, 2)); len(lines) < len(callerLines)+500; {
		parts := []string{"a.cu"}
		for _, group := range choices {
			parts = append(parts, group[random.IntN(len(group))])
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		lines = append(lines, strings.Join(parts, " "))
	}
	toolkit := regexp.MustCompile(`/\S+/views/[^/]+(/libexec/\.\.)?|` + regexp.QuoteMeta(root) + `(/bin/\.\./targets/x86_64-linux|/targets/x86_64-linux)?`)
	noise := regexp.MustCompile(`(?m)^#\$ \w+=.*\n|tmpxft_[0-9a-f_]+|(/\.\./\.\.)?/(bin|libexec)\b|lib64|lib\b`)
	for i, line := range lines {
		words := append(environ.Words(strings.ReplaceAll(line, "INCLUDE", include)), "--dryrun")
		// Half of the lines get the changes that every compile gets, and a GPU.
		env := env.With("NVSHIM_SKIP", []string{"not-pic", ""}[i%2]).With("NVSHIM_GPUS", []string{"none", "8.6"}[i%2])
		output := func(program string, words ...string) string {
			command := exec.Command(program, words...)
			command.Dir, command.Env = dir, env
			text, err := command.CombinedOutput()
			if err != nil {
				t.Fatalf("%s %q: %v\n%s", program, words, err, text)
			}
			return string(text)
		}
		steps := func(program string, words ...string) string {
			return noise.ReplaceAllString(toolkit.ReplaceAllString(output(program, words...), "TOOLKIT"), "")
		}
		var explained struct {
			Command []string
			Changes []toolchains.Change
			View    string
		}
		if err := json.Unmarshal([]byte(output(nvshim, append([]string{"explain", "--json", "--", "nvcc"}, words...)...)), &explained); err != nil {
			t.Fatal(err)
		}
		reference := words
		if slices.ContainsFunc(explained.Changes, func(c toolchains.Change) bool { return !c.Routine && !strings.Contains(c.Text, "--threads") }) {
			reference = explained.Command[1:]
		}
		if got, want := steps(explained.View+"/bin/nvcc", words...), steps(root+"/bin/nvcc", reference...); got != want {
			t.Fatalf("%s\nthrough nvshim:\n%s\nplain, with %q:\n%s", line, got, reference, want)
		}
	}
}
