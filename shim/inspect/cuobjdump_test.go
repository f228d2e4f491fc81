//go:build real

package inspect

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"nvshim/toolchains"
)

const kernelSource = `
__device__ __noinline__ int helper(int x) { return 3 * x; }
extern "C" __global__ void plain(int *v) { v[0] = helper(v[1]); }
namespace ns { template <class T> __global__ void scale(T *v) { *v *= 2; } }
namespace { __global__ void hidden() {} }
static __global__ void local() {}
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
__global__ void ampere(int *v) { *v = 8; }
#endif
int main() { ns::scale<float><<<1, 1>>>(0); hidden<<<1, 1>>>(); local<<<1, 1>>>(); }
`

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	var complaints strings.Builder
	process := exec.Command(command[0], command[1:]...)
	process.Dir, process.Stderr = dir, &complaints
	output, err := process.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", command, err, complaints.String())
	}
	return strings.TrimSpace(string(output))
}

func lab(t *testing.T, name string) string { return run(t, ".", "bash", "../../testdata/lab", name) }

// cuobjdump runs 13.2's, and 12.2's on what that refuses: sm_35, and the sm_90
// code of releases 12.0 to 12.2.
func cuobjdump(t *testing.T, arguments ...string) string {
	if output, err := exec.Command(lab(t, "tools")+"/cuobjdump", arguments...).Output(); err == nil {
		return strings.TrimSpace(string(output))
	}
	dir := filepath.Join(filepath.Dir(t.TempDir()), "cuobjdump-12.2") // one for the whole test
	if _, err := os.Stat(dir); err != nil {
		run(t, ".", "micromamba", "create", "-q", "-y", "-p", dir, "-c", "conda-forge", "cuda-cuobjdump=12.2")
	}
	return run(t, ".", append([]string{dir + "/bin/cuobjdump"}, arguments...)...)
}

// nvccIn returns a function that runs a release's nvcc beside source, saved as k.cu.
func nvccIn(t *testing.T, dir, release, source string) func(options string) {
	must(0, os.WriteFile(filepath.Join(dir, "k.cu"), []byte(source), 0o644))
	nvcc := []string{lab(t, "cuda-"+release) + "/bin/nvcc", "-ccbin", lab(t, "gcc-11") + "/g++"}
	return func(options string) { run(t, dir, slices.Concat(nvcc, strings.Fields(options))...) }
}

// imagesOf spells each image of files, sorted, as "sm_80" or "compute_80 8.4 compressed".
func imagesOf(files []File) (images []string) {
	for _, file := range files {
		for _, module := range file.Modules {
			for _, image := range module.Images {
				words := []string{image.String()}
				if image.Format == PTX {
					words = append(words, image.ISA.String())
				}
				if image.Compressed {
					words = append(words, "compressed")
				}
				images = append(images, strings.Join(words, " "))
			}
		}
	}
	slices.Sort(images)
	return images
}

// dump returns cuobjdump's images, spelled as by imagesOf, and for each kernel the images that have it.
func dump(t *testing.T, path string, options ...string) (images []string, kernels map[string][]string) {
	header := regexp.MustCompile(`^(elf|ptx|nvvm) code:\n=+\n(?:.+\n)*?arch = sm_(\w+)\ncode version = \[(\d+),(\d+)\]`)
	kernel := regexp.MustCompile(`(?:STO_ENTRY +|\.entry )([\w$]+)`)
	kernels = map[string][]string{}
	output := cuobjdump(t, append(options, "-all", path)...)
	for _, text := range strings.Split(output+"\n", "Fatbin ")[1:] {
		fields := header.FindStringSubmatch(text)
		if fields == nil {
			t.Fatalf("cuobjdump says: %.300s", text)
		}
		name := map[string]string{"elf": "sm_", "ptx": "compute_", "nvvm": "lto_"}[fields[1]] + fields[2]
		for _, found := range kernel.FindAllStringSubmatch(text, -1) {
			kernels[found[1]] = append(kernels[found[1]], name)
		}
		if fields[1] == "ptx" {
			name += " " + fields[3] + "." + fields[4]
		}
		if strings.Contains(text, "\ncompressed\n") {
			name += " compressed"
		}
		images = append(images, name)
	}
	slices.Sort(images)
	return images, kernels
}

func sorted(words []string) []string { return slices.Compact(slices.Sorted(slices.Values(words))) }

func compare(t *testing.T, path string, plainNames ...string) {
	t.Helper()
	want, _ := dump(t, path)
	if got := imagesOf(must(Read(path, "")).Files); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("%s:\n got %q\nwant %q", path, got, want)
	}
	_, kernels := dump(t, path, "-symbols", "-ptx")
	for _, name := range plainNames {
		var got, want []string
		for _, kernel := range Kernels(must(Read(path, name)).Files) {
			got = append(got, fmt.Sprint(kernel.Name, sorted(kernel.Code)))
		}
		for kernel, images := range kernels {
			if kernel == name || strings.Contains(kernel, fmt.Sprint(len(name), name)) {
				want = append(want, fmt.Sprint(kernel, sorted(images)))
			}
		}
		if len(want) == 0 || !slices.Equal(got, sorted(want)) {
			t.Errorf("%s, kernel %s:\n got %q\nwant %q", path, name, got, want)
		}
	}
}

func TestAgreesWithCuobjdump(t *testing.T) {
	for _, release := range []string{"11.8", "12.0", "12.2", "12.4", "12.9", "13.0", "13.2"} {
		t.Run(release, func(t *testing.T) {
			dir, version := t.TempDir(), must(toolchains.ParseVersion(release))
			nvcc := nvccIn(t, dir, release, kernelSource)
			var code string
			for _, digits := range []string{"75", "90", "90a", "100f", "120a"} {
				arch := must(toolchains.ParseArch(digits))
				if !toolchains.CompilesFor(version, arch) {
					continue
				}
				code += fmt.Sprintf(" -gencode arch=compute_%[1]s,code=[sm_%[1]s,compute_%[1]s]", digits)
				nvcc("k.cu -cubin -arch=" + arch.String())
				listed := cuobjdump(t, "-lelf", filepath.Join(dir, "k.cubin"))
				cubin := must(Read(filepath.Join(dir, "k.cubin"), "")).Files[0]
				if got := imagesOf([]File{cubin})[0]; !strings.HasSuffix(listed, "."+got+".cubin") || cubin.Release() != version {
					t.Errorf("%s: got %s from CUDA %s; cuobjdump says %s", arch, got, cubin.Release(), listed)
				}
			}
			recipes := map[string]string{
				"packed.fatbin": "-fatbin -Xfatbin=-compress-all" + code,
				"plain.o":       "-c --no-compress -arch=sm_80",
				"k.a":           "-lib -rdc=true -arch=sm_80",
				"k.so":          "-shared -Xcompiler=-fPIC -G -arch=sm_80",
				"linked":        "-rdc=true -arch=sm_80",
				"lto.o":         "-dc -gencode arch=compute_80,code=[lto_80,sm_80]",
			}
			if !version.Less(toolchains.V(12, 8)) {
				recipes["small.o"] = "-c -arch=sm_80 -Xfatbin=-compress-all --compress-mode=size"
				recipes["fast.o"] = "-c -arch=sm_80 -Xfatbin=-compress-all --compress-mode=speed"
			}
			for name, options := range recipes {
				nvcc("k.cu -o " + name + " " + options)
				compare(t, filepath.Join(dir, name), "plain", "scale", "hidden", "local", "ampere")
			}
			libraries := must(filepath.Glob(lab(t, "cuda-"+release) + "/lib*/libcudadevrt.a"))
			compare(t, libraries[0])
			if got := must(Release(libraries[0])); got != version {
				t.Errorf("libcudadevrt.a is from %s", got)
			}
		})
	}
}

// Two equal tables, far apart, make zstd refer further back than its decoder follows.
func TestKernelsInALargeImage(t *testing.T) {
	dir := t.TempDir()
	var table strings.Builder
	for i := range 2000 {
		fmt.Fprint(&table, i*i*7919%65521, ",")
	}
	nvccIn(t, dir, "13.2", fmt.Sprintf("__device__ int a[3 << 20] = {%[1]s}, b[3 << 20] = {%[1]s};\n", table.String())+kernelSource)(
		"k.cu -fatbin -gencode arch=compute_90,code=sm_90 -Xfatbin=-compress-all --compress-mode=size")
	path := filepath.Join(dir, "k.fatbin")
	compare(t, path, "plain", "scale")
	if unread := must(Read(path, "helper")); unread.Unread() > 0 || len(unread.Relevant()) > 0 {
		t.Errorf("%+v", unread)
	}
}

// The wheel holds one library for each of eleven releases from 11.8 to 13.0.
func TestPublishedWheel(t *testing.T) {
	dir := t.TempDir()
	run(t, dir, "python3", "-m", "pip", "download", "--no-deps", "--only-binary=:all:",
		"--platform=manylinux_2_24_x86_64", "bitsandbytes==0.48.2")
	wheel := must(filepath.Glob(dir + "/*.whl"))[0]
	run(t, dir, "python3", "-m", "zipfile", "-e", wheel, ".")
	libraries := must(filepath.Glob(dir + "/bitsandbytes/libbitsandbytes_cuda*.so"))
	var want []string
	for _, library := range libraries {
		images, _ := dump(t, library)
		want = append(want, images...)
	}
	slices.Sort(want)
	if got := imagesOf(must(Read(wheel, "")).Files); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	compare(t, libraries[len(libraries)-1], "kQuantizeBlockwise")
}
