package rules

import (
	"path/filepath"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// answerGPUProbe makes the programs with which CMake looks for GPUs find the
// target's. Otherwise "native" fails on a machine that has none.
func (p *planner) answerGPUProbe() {
	sources := p.Line.Sources()
	if len(sources) != 1 || !p.allows("arch-missing") {
		return
	}
	gpus := p.gpus()
	switch filepath.Base(sources[0]) {
	case "CMakeCUDACompilerABI.cu":
		if len(gpus) == 0 {
			gpus = MajorArchs(p.build.Toolkit)
		}
	case "detect_cuda_compute_capabilities.cu", "detect_cuda_compute_capabilities.cpp":
	default:
		return
	}
	if supported := lists.Except(gpus, p.build.Toolkit.Dropped); len(supported) > 0 {
		list := toolchains.JoinArchs(supported, toolchains.Arch.Digits, ",")
		p.add(p.Dialect.Option("-D", "NVSHIM_GPU_LIST="+list), p.Dialect.Option("-include", p.build.View.GPUsHeader()))
		p.noteRoutine("arch-missing", "made CMake's search for GPUs find %s", toolchains.ListArchs(supported))
	}
}
