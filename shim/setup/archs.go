package setup

import (
	"slices"
	"strings"

	"nvshim/shim/rules"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// archVariables are where callers read their architectures.
var archVariables = []string{
	"CUDA_COMPUTE_CAP", "TORCH_CUDA_ARCH_LIST", "CUDAARCHS", "NVTE_CUDA_ARCHS", "CUMM_CUDA_ARCH_LIST", "TCNN_CUDA_ARCHITECTURES",
}

func (r *Resolution) nameArchitectures(env environ.Env, values map[string]string) {
	if slices.Contains(r.Skip, "arch-missing") {
		return
	}
	set := func(name, value string) {
		if strings.TrimSpace(env.Get(name)) == "" {
			values[name] = value
		}
	}
	gpus := r.Toolkit.WithoutDropped(r.Target.GPUs)
	if len(gpus) == 0 {
		// With no GPU, torch and candle stop before any compiler runs.
		if general := r.generalArchs(); len(general) > 0 {
			set("TORCH_CUDA_ARCH_LIST", toolchains.JoinArchs(general, toolchains.Arch.Dotted, ";")+"+PTX")
			set("CUDA_COMPUTE_CAP", general[0].Digits())
			set("CUMM_CUDA_ARCH_LIST", forCumm(general))
		}
		return
	}
	digits, dotted := toolchains.JoinArchs(gpus, toolchains.Arch.Digits, ";"), toolchains.JoinArchs(gpus, toolchains.Arch.Dotted, ";")
	set("CUDA_COMPUTE_CAP", gpus[0].Digits())
	set("TORCH_CUDA_ARCH_LIST", dotted+"+PTX")
	set("CUMM_CUDA_ARCH_LIST", forCumm(gpus))
	for _, name := range []string{"CUDAARCHS", "NVTE_CUDA_ARCHS", "TCNN_CUDA_ARCHITECTURES"} {
		set(name, digits)
	}
}

// forCumm keeps to the architectures that every cumm release knows, since it
// rejects any other. The stand-in adds machine code where that is needed.
func forCumm(archs []toolchains.Arch) string {
	var names []string
	for _, arch := range archs {
		switch {
		case arch.Number == 88:
			names = append(names, "8.6")
		case arch.Number > 90:
			names = append(slices.DeleteFunc(names, func(name string) bool { return name == "9.0" }), "9.0+PTX")
		default:
			names = append(names, arch.Dotted())
		}
	}
	return strings.Join(slices.Compact(names), ";")
}

// generalArchs returns one architecture of each generation from Volta on, as far as torch knows them.
func (r *Resolution) generalArchs() []toolchains.Arch {
	torch := r.Survey.Python.TorchCUDA
	return slices.DeleteFunc(rules.MajorArchs(r.Toolkit), func(arch toolchains.Arch) bool {
		const volta, jetsonThor = 70, 110
		return arch.Number < volta || arch.Number == jetsonThor || !torch.IsZero() && !toolchains.CompilesFor(torch, arch)
	})
}

// archsIn finds sm_120, compute_120 and -DCMAKE_CUDA_ARCHITECTURES=120 in a command.
func archsIn(command []string) []toolchains.Arch {
	var archs []toolchains.Arch
	for _, word := range command {
		for _, marker := range append([]string{"=sm_", " sm_", "=compute_", "CUDA_ARCHITECTURES"}, archVariables...) {
			for _, rest := range strings.Split(" "+word, marker)[1:] {
				list, _, _ := strings.Cut(strings.TrimLeft(rest, `="'`), " ")
				archs = append(archs, archsInList(strings.TrimRight(list, `"']`))...)
			}
		}
	}
	return toolchains.SortArchs(archs)
}

// archsInList reads what it can of a list such as "7.5;8.6+PTX" or "75-real".
func archsInList(list string) []toolchains.Arch {
	var archs []toolchains.Arch
	for _, word := range toolchains.SplitList(list) {
		word, _, _ = strings.Cut(strings.TrimSuffix(word, "+PTX"), "-")
		if arch, err := toolchains.ParseArch(word); err == nil {
			archs = append(archs, arch)
		}
	}
	return archs
}
