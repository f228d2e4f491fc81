package probe

import (
	"strings"
	"testing"

	"nvshim/toolchains"
)

const gates = `#if (__GRCO_CLANG_COMPILER__ == 1) && ((__clang_major__ < 16) || (__clang_major__ > 17))
#if __GNUC__ > 13
#if (__clang_major__ >= 18) || (__clang_major__ < 3)
#if _MSC_VER < 1910 || _MSC_VER >= 1950
#if _MSC_VER >= 1500`

func TestHostLimits(t *testing.T) {
	want := toolchains.HostLimits{NewestGCC: 13, NewestClang: 17, OldestMSVC: 1910, NewestMSVC: 1949}
	if got := hostLimits(strings.ReplaceAll(gates, "\n", "\r\n")); got != want {
		t.Errorf("got %+v", got)
	}
}

const gpuTable = "0, GPU-aa, Quadro P600, 6.1\r\nUnable to determine the device handle for GPU1\r\n2, GPU-bb, Card, Rev. 2, 12.0\r\n3, GPU-cc, Old, [N/A]\r\n"

func TestABrokenGPUHidesNoOther(t *testing.T) {
	gpus := parseGPUs(gpuTable)
	if len(gpus) != 2 || gpus[0].Arch.Number != 61 || gpus[1].Arch.Number != 120 || gpus[1].Name != "Card, Rev. 2" {
		t.Errorf("got %+v", gpus)
	}
}

func TestParseDriver(t *testing.T) {
	for name, want := range map[string]string{
		"g++": "gcc", "cc": "c++", "clang++-14": "clang-14", "x86_64-linux-gnu-gcc-12.3": "x86_64-linux-gnu-g++-12.3",
		"nvcc": "", "mpicc": "", "gcc-ar": "", "nvshim": "",
	} {
		got := ""
		if driver, ok := ParseDriver(name); ok {
			got = driver.partners(0)[0]
		}
		if got != want {
			t.Errorf("%s: got partner %q, want %q", name, got, want)
		}
	}
}

func FuzzToolOutput(f *testing.F) {
	f.Add(gpuTable, "1,GPU-a")
	f.Add(gates+" compute_90a", ">=12.4 sm_75;8.6+PTX")
	f.Fuzz(func(t *testing.T, output, selection string) {
		hostLimits(output)
		archsOf(output, toolchains.V(12, 4))
		visibleGPUs(parseGPUs(output), strings.Split(selection, ","))
		toolchains.Range(selection).Contains(toolchains.V(12, 4))
		gpus, _ := toolchains.ParseGPUs(selection)
		for _, gpu := range gpus {
			if again, err := toolchains.ParseArch(gpu.Dotted()); err != nil || again != gpu {
				t.Errorf("%s reads back as %s, %v", gpu, again, err)
			}
		}
	})
}
