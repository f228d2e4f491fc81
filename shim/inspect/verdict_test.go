package inspect

import (
	"slices"
	"strings"
	"testing"

	"nvshim/toolchains"
)

func TestVerdicts(t *testing.T) {
	const scale = "_ZN2ns5scaleIfEEvPT_"
	ampere := fatbinOf(machineCode("12.4", "sm_80", "k"))
	hopper := fatbinOf(machineCode("12.4", "sm_90a", "k"), ptx("8.4", "sm_90a", "k"))
	family := fatbinOf(machineCode("12.9", "sm_100f", "k"), ptx("8.8", "sm_100f", "k"))
	newest := fatbinOf(machineCode("13.2", "sm_80", "k"), ptx("9.2", "sm_80", "k"))
	guarded := fatbinOf(machineCode("12.4", "sm_75", "k"), machineCode("12.4", "sm_80", "k", scale), ptx("8.4", "sm_80", "k", scale))
	lto := fatbinOf(entryOf(kindLTO, "sm_80", "1", 0, []byte("opaque")))
	linked := func(input []byte) []byte {
		return hostELF(named{".nv_fatbin", ampere}, named{"__nv_relfatbin", input})
	}
	for _, c := range []struct {
		name                string
		data                []byte
		kernel, gpu, driver string
		runs                Answer
		says                string
	}{
		{"same generation", ampere, "", "8.9", "12.0", Yes, "machine code for sm_80"},
		{"next generation", ampere, "", "9.0", "12.4", No, "no PTX"},
		{"older GPU", ampere, "", "7.5", "12.4", No, "for newer GPUs"},
		{"a on its GPU", hopper, "", "9.0", "12.4", Yes, "sm_90a"},
		{"a on a later GPU", hopper, "", "12.0", "13.0", No, "9.0 alone"},
		{"f in its family", family, "", "10.3", "13.0", Yes, "sm_100f"},
		{"f outside it", family, "", "12.0", "13.0", No, "family alone"},
		{"newer machine code", newest, "", "8.6", "13.0", Yes, "machine code"},
		{"newer PTX", newest, "", "9.0", "13.0", No, "driver for CUDA 13.2"},
		{"PTX as new as the driver", newest, "", "9.0", "13.2", Yes, "the driver compiles"},
		{"unknown driver", newest, "", "9.0", "0", Yes, "if the driver supports CUDA 13.2"},
		{"newer major release", newest, "", "8.0", "12.9", No, "driver for CUDA 13.0"},
		{"12.6 has 12.5's PTX", ptxOf("8.5", "sm_80", "k"), "", "9.0", "12.5", Yes, "PTX"},
		{"one module of two", objectOf(ampere, hopper), "", "9.0", "12.4", Partly, "1 of the 2 modules"},
		{"neither module", objectOf(ampere, hopper), "", "12.0", "12.8", No, "none of the 2"},
		{"empty module", objectOf(fatbinOf(machineCode("12.4", "sm_52")), ampere), "", "8.0", "12.4", Yes, "sm_80"},
		{"only empty modules", fatbinOf(machineCode("12.4", "sm_52")), "", "8.0", "12.4", No, "sm_52"},
		{"no GPU code", hostELF(), "", "8.0", "12.4", No, "no such GPU code"},
		{"linked again from PTX", linked(fatbinOf(ptx("8.4", "sm_80", "k"))), "", "9.0", "12.4", Yes, "PTX"},
		{"linked without PTX", linked(ampere), "", "9.0", "12.4", No, "no PTX"},
		{"one input of a link", hostELF(named{"__nv_relfatbin", slices.Concat(ampere, hopper)}), "", "9.0", "12.4", No, "sm_80"},
		{"input that only the driver links", linked(fatbinOf(ptx("8.4", "sm_90", "other"))), "", "8.0", "12.4", Partly, "1 of the 2"},
		{"LTO before the link", hostELF(named{"__nv_relfatbin", lto}), "", "9.0", "12.4", Yes, "device-linked"},
		{"LTO after the link", linked(lto), "", "9.0", "12.4", No, "sm_80"},
		{"kernel in a module per GPU", objectOf(ampere, hopper), "k", "9.0", "12.4", Yes, "sm_90a"},
		{"kernel left out", guarded, "scale", "7.5", "12.4", No, "only in sm_80 compute_80"},
		{"kernel by namespace", guarded, "ns::scale<float>", "8.6", "12.4", Yes, "sm_80"},
		{"kernel by symbol", guarded, scale, "9.0", "12.4", Yes, "PTX"},
		{"part of a name", guarded, "cale", "9.0", "12.4", No, "no such GPU code"},
		{"machine code hides the PTX", fatbinOf(machineCode("12.4", "sm_80", "k"), ptx("8.4", "sm_86", scale)),
			"scale", "8.6", "12.4", No, "__CUDA_ARCH__"},
		{"kernel only declared", append(ptxOf("8.4", "sm_80", "k"), ".extern .entry far();\n.func f() {}"...),
			"far", "8.0", "12.4", No, "no such GPU code"},
	} {
		contents := must(readBytes(c.data, c.kernel))
		target := toolchains.Target{GPUs: must(toolchains.ParseGPUs(c.gpu)), Driver: must(toolchains.ParseVersion(c.driver))}
		got := contents.Judge(contents.Relevant(), target)[0]
		if got.Runs != c.runs || !strings.Contains(got.Reason+got.Cure, c.says) {
			t.Errorf("%s: got %+v; want %s, %q", c.name, got, c.runs, c.says)
		}
	}
}

func TestGapsNameTheModule(t *testing.T) {
	contents := must(readBytes(objectOf(fatbinOf(machineCode("12.4", "sm_80", "common")),
		fatbinOf(machineCode("12.4", "sm_90a", "_ZN3cub11EmptyKernelIvEEvv", "special"))), ""))
	got := contents.Judge(contents.Files, toolchains.Target{GPUs: []toolchains.Arch{{Number: 80}}})[0].Gaps
	if want := []Gap{{"in", 2, "special", "has only sm_90a, for newer GPUs"}}; !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
