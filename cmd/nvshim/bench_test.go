//go:build real

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"nvshim/toolchains/environ"
)

// bench is a folder and a machine with CUDA 12.9, gcc 12 and an sm_86 target.
type bench struct {
	*testing.B
	dir string
	env environ.Env
}

func newBench(b *testing.B) *bench {
	env, err := labVariables(buildProgram(b, "nvshim", "."), "12.9", "gcc-12")
	if err != nil {
		b.Fatal(err)
	}
	dir := b.TempDir()
	testdata, _ := filepath.Abs("../../testdata")
	env = append(registryVariables(), env...).With("NVSHIM_GPUS", "8.6").With("HOME", dir).With("TESTDATA", testdata).
		With("SIX", "-gencode=arch=compute_80,code=sm_80 -gencode=arch=compute_86,code=sm_86 -gencode=arch=compute_89,code=sm_89 "+
			"-gencode=arch=compute_90,code=sm_90 -gencode=arch=compute_100,code=sm_100 -gencode=arch=compute_120,code=sm_120")
	m := &bench{b, dir, env}
	m.sh(`cp "$TESTDATA"/bench/* . && nvshim run -- true && sleep 1`)
	b.ReportMetric(0, "ns/op")
	return m
}

func (m *bench) command(program string, words ...string) *exec.Cmd {
	command := exec.Command(program, words...)
	command.Dir, command.Env = m.dir, m.env
	return command
}

func (m *bench) sh(script string) string {
	var complaints strings.Builder
	command := m.command("/bin/bash", "-ec", script)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		m.Fatalf("%s: %v\n%s%s", script, err, output, complaints.String())
	}
	return strings.TrimSpace(string(output))
}

// wall returns a step that measures a script, in seconds.
func (m *bench) wall(script string) func() float64 {
	return func() float64 {
		start := time.Now()
		m.sh(script)
		return time.Since(start).Seconds()
	}
}

// inNVCC returns a step that measures the time from a script's first nvcc call
// through ./timed to the end of its last, in seconds.
func (m *bench) inNVCC(script string) func() float64 {
	return func() float64 {
		m.sh("export TIMES=$PWD/times; rm -f times; " + script)
		span, _ := strconv.ParseFloat(m.sh(`echo $(( $(tail -n 1 times) - $(head -n 1 times) ))`), 64)
		return span / 1e9
	}
}

// medians takes the steps in turn, so that a busy moment hits them alike.
func medians(rounds int, steps ...func() float64) []float64 {
	samples := make([][]float64, len(steps))
	for range rounds {
		for i, step := range steps {
			samples[i] = append(samples[i], step())
		}
	}
	var results []float64
	for _, own := range samples {
		slices.Sort(own)
		results = append(results, own[len(own)/2])
	}
	return results
}

func (m *bench) compare(rounds int, plain, through func() float64) {
	seconds := medians(rounds, plain, through)
	m.ReportMetric(seconds[0], "s-plain")
	m.ReportMetric(seconds[1], "s-nvshim")
	m.ReportMetric(seconds[0]/seconds[1], "x")
}

func BenchmarkNativeOnCub(b *testing.B) {
	m := newBench(b)
	m.compare(3, m.wall("nvcc -c cub.cu $SIX"), m.wall("nvshim run --arch native -- nvcc -c cub.cu $SIX"))
}

func BenchmarkDefaultAgainstThreads0(b *testing.B) {
	m := newBench(b)
	m.compare(5, m.wall("nvcc -c cub.cu $SIX --threads 0"), m.wall("nvshim run -- nvcc -c cub.cu $SIX"))
}

func BenchmarkRepeatedPTX(b *testing.B) {
	m := newBench(b)
	const compile = `nvcc --gpu-architecture=sm_86 --ptx --output-directory "$(mktemp -d -p .)" cub.cu`
	m.sh("nvshim run --cache ccache -- " + compile)
	m.compare(5, m.wall(compile), m.wall("nvshim run --cache ccache -- "+compile))
}

const candleCrate = `mkdir -p src timer && touch src/lib.rs && cp timed timer/nvcc
printf '[package]\nname = "k"\nversion = "0.0.0"\n[dependencies]\ncandle-kernels = "=0.4.1"\n' >Cargo.toml && "$CARGO" fetch`

func BenchmarkNativeOnCandleKernels(b *testing.B) {
	m := newBench(b)
	m.sh(candleCrate + `; cp "$CARGO_HOME"/registry/src/*/candle-kernels-0.4.1/src/*.cu* src`)
	const build = `sh -c 'ls src/*.cu | xargs -n 1 -P $(nproc) nvcc --fatbin $SIX'`
	m.compare(1, m.wall(build), m.wall("nvshim run --arch native -- "+build))
}

func BenchmarkCandleAfterCargoClean(b *testing.B) {
	m := newBench(b)
	m.sh(candleCrate)
	const build = `sh -c '"$CARGO" clean && TIMED_NVCC=$(command -v nvcc) PATH=$PWD/timer:$PATH "$CARGO" build'`
	through := m.inNVCC("nvshim run --cache ccache -- " + build)
	through()
	m.compare(1, m.inNVCC("CUDA_PATH=$CUDA_HOME/targets/x86_64-linux CUDA_COMPUTE_CAP=86 "+build), through)
}

func newTorchBench(b *testing.B) *bench {
	m := newBench(b)
	venv, err := lab("pip-torch")
	if err != nil {
		b.Fatal(err)
	}
	m.env = m.env.With("VIRTUAL_ENV", venv).With("PATH", venv+"/bin:"+m.env.Get("PATH"))
	return m
}

// A hit here has some 4,800 headers to look through.
func BenchmarkRepeatedTorchHeaders(b *testing.B) {
	for compiler, source := range map[string]string{"nvcc": "all.cu", "c++": "all.cpp"} {
		b.Run(compiler, func(b *testing.B) {
			m := newTorchBench(b)
			m.sh(`printf '#include <cuda_runtime.h>\n#include <torch/extension.h>\n' >` + source)
			folders := m.sh(`python -c 'import sysconfig, torch.utils.cpp_extension as e; print(*e.include_paths(), sysconfig.get_path("include"), sep=" -I")'`)
			compile := m.wall("nvshim run --cache ccache -- " + compiler + " -std=c++17 -c " + source + " -I" + folders)
			m.compare(1, compile, compile)
		})
	}
}

// The first install stands for the plain one, which cannot find its headers in this layout.
func BenchmarkSecondPipInstall(b *testing.B) {
	m := newTorchBench(b)
	m.sh(`tar -czf extension.tar.gz -C "$TESTDATA/gpu/torch" extension`)
	install := m.inNVCC(`nvshim run --cache ccache -- sh -c 'TIMED_NVCC=$CUDACXX PYTORCH_NVCC=$PWD/timed ` +
		`pip install --no-build-isolation --no-deps --no-cache-dir --target "$(mktemp -d -p .)" extension.tar.gz'`)
	m.compare(1, install, install)
}

func BenchmarkOneCall(b *testing.B) {
	m := newBench(b)
	m.sh(`mkdir -p instant/{bin,include} && gcc -O2 instant.c -o instant/bin/nvcc && touch instant/bin/nvcc.profile instant/include/cuda_runtime.h`)
	// The variables of a run that is in progress, with a journal of this benchmark's own.
	m.env = append(strings.Split(m.sh("nvshim run --cuda instant -- env"), "\n"), "NVSHIM_JOURNAL="+m.dir, "CCACHE_DISABLE=1")
	standIn, instant, ccache := m.env.Get("CUDACXX"), m.dir+"/instant/bin/nvcc", m.sh("command -v ccache")
	call := func(count int, prefix ...string) func() float64 {
		words := slices.Concat(prefix, strings.Fields("-c cub.cu -o cub.o -O3 -std=c++17 -arch=sm_86 -lineinfo"))
		for i := 0; len(words) < len(prefix)+count; i++ {
			words = append(words, "-I/usr/src/part"+strconv.Itoa(i), "-DPART"+strconv.Itoa(i))
		}
		return func() float64 {
			command, start := m.command(words[0], words[1:]...), time.Now()
			if err := command.Run(); err != nil {
				b.Fatal(err)
			}
			return time.Since(start).Seconds() * 1000
		}
	}
	ms := medians(500, call(30, instant), call(30, ccache, instant), call(30, standIn))
	b.ReportMetric(ms[1]-ms[0], "ms-ccache-adds")
	b.ReportMetric(ms[2]-ms[0], "ms-nvshim-adds")
	long := medians(50, call(5000, instant), call(5000, standIn))
	b.ReportMetric(long[1]-long[0], "ms-nvshim-adds-to-5000-arguments")
	peak, _ := strconv.ParseFloat(m.sh("PEAK=1 nvcc -c cub.cu -arch=sm_86"), 64)
	b.ReportMetric(peak/1024, "MiB")
}

func BenchmarkFirstCall(b *testing.B) {
	m := newBench(b)
	b.ReportMetric(medians(5, m.wall(`XDG_CACHE_HOME=$(mktemp -d -p "$PWD") nvshim run -- nvcc --version`))[0], "s")
}

func BenchmarkUnderAMemoryCap(b *testing.B) {
	m := newBench(b)
	if err := os.WriteFile(filepath.Join(m.dir, "Makefile"), []byte("OBJECTS = 1.o 2.o 3.o 4.o 5.o 6.o 7.o 8.o\nall: $(OBJECTS)\n$(OBJECTS): ; nvcc -c -arch=sm_86 cub.cu -o $@\n"), 0o644); err != nil {
		b.Fatal(err)
	}
	if m.sh("./capped 700 true && { ./capped 700 make -rsB -j8 || echo killed; }") != "killed" {
		b.Fatal("the plain build fits under the cap")
	}
	b.ReportMetric(m.wall("./capped 700 nvshim run -- make -rB -j8")(), "s-nvshim")
}
