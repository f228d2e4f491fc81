package inspect

import (
	"fmt"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// choice is the image of a module that the driver would load on one GPU.
type choice struct {
	image Image
	loads bool
	// reason says what serves the GPU, or why nothing does.
	reason string
	// driver is the CUDA release that the driver must reach, if only it is in the way.
	driver toolchains.Version
	// lacksKernel is set when an image loads, but without the kernel that is sought.
	lacksKernel bool
}

// choose follows the driver: the closest machine code, or else the closest PTX.
// beforeLink says that a device link is still to come, which can finish LTO code.
func choose(module Module, gpu toolchains.Arch, driver toolchains.Version, beforeLink bool) choice {
	target := toolchains.Target{Driver: driver}
	machineCode, hasMachineCode := closest(module, MachineCode, gpu)
	ptx, hasPTX := closest(module, PTX, gpu)
	lto, hasLTO := closest(module, LTO, gpu)
	needed := releaseOfISA(ptx.ISA)
	switch {
	case hasMachineCode && target.RunsRelease(module.CUDA):
		return choice{image: machineCode, loads: true, reason: "machine code for " + machineCode.String()}
	case hasMachineCode:
		return choice{driver: toolchains.V(module.CUDA.Major, 0),
			reason: fmt.Sprintf("built with CUDA %s, and the driver supports only CUDA %s", module.CUDA, driver)}
	case hasLTO && beforeLink:
		return choice{image: lto, loads: true, reason: lto.String() + ", once it is device-linked for this GPU"}
	case hasPTX && driver.IsZero():
		return choice{image: ptx, loads: true,
			reason: fmt.Sprintf("PTX for %s, if the driver supports CUDA %s", ptx, needed)}
	case hasPTX && target.AcceptsPTXFrom(needed):
		return choice{image: ptx, loads: true, reason: fmt.Sprintf("PTX for %s, which the driver compiles", ptx)}
	case hasPTX:
		return choice{driver: needed, reason: fmt.Sprintf(
			"no machine code fits, and PTX ISA %s (CUDA %s) is newer than the driver's %s (CUDA %s)",
			ptx.ISA, needed, toolchains.PTXVersion(driver), driver)}
	}
	return choice{reason: "has only " + strings.Join(Spell(module.Images), " ") + misfit(module, gpu)}
}

func closest(module Module, format Format, gpu toolchains.Arch) (Image, bool) {
	fitting := lists.Where(module.Images, func(image Image) bool {
		if format == MachineCode {
			return image.Format == format && image.Arch.MachineCodeRunsOn(gpu)
		}
		return image.Format == format && image.Arch.PTXRunsOn(gpu)
	})
	if len(fitting) == 0 {
		return Image{}, false
	}
	// Among images for one number, the narrowest wins.
	rank := func(image Image) int {
		return image.Arch.Number*3 + slices.Index([]string{"", "f", "a"}, image.Arch.Suffix)
	}
	return slices.MaxFunc(fitting, func(a, b Image) int { return rank(a) - rank(b) }), true
}

// misfit names the rule that keeps a module's images from the GPU.
func misfit(module Module, gpu toolchains.Arch) string {
	older := lists.Where(module.Images, func(image Image) bool { return image.Arch.Number <= gpu.Number })
	if len(older) == 0 {
		return ", for newer GPUs"
	}
	switch newest := slices.MaxFunc(older, func(a, b Image) int { return a.Arch.Compare(b.Arch) }); {
	case newest.Format == LTO:
		return "; LTO code needs a device link"
	case newest.Arch.Suffix == "a":
		return fmt.Sprintf("; %s runs on %s alone", newest, newest.Arch.Version())
	case newest.Arch.Suffix == "f":
		return fmt.Sprintf("; %s runs on its own family alone", newest)
	}
	return ", and no PTX that this GPU can use"
}

// loaded is a module with the driver's choice from it.
type loaded struct {
	choice
	number int // the module's place in its file, from 1
	module Module
}

// load returns the modules of a file that a program would load on gpu.
func load(file File, gpu toolchains.Arch, driver toolchains.Version) []loaded {
	finished := file.finished()
	allEmpty := !slices.ContainsFunc(file.Modules, func(m Module) bool { return !m.Empty })
	var outputs, inputs []loaded
	for i, module := range file.Modules {
		if module.Empty && !allEmpty {
			continue
		}
		next := loaded{choose(module, gpu, driver, module.Relocatable && !finished), i + 1, module}
		if module.Relocatable {
			inputs = append(inputs, next)
		} else {
			outputs = append(outputs, next)
		}
	}
	linked := slices.ContainsFunc(file.Modules, func(m Module) bool { return m.Linked })
	if finished && !linked { // then an input without kernels may have been linked all the same
		inputs = lists.Where(inputs, func(l loaded) bool { return l.module.Example != "" })
	}
	// The inputs of a device link serve a GPU together or not at all.
	failed := slices.IndexFunc(inputs, func(l loaded) bool { return !l.loads })
	if !linked {
		for i := 0; failed >= 0 && i < len(inputs); i++ {
			inputs[i].choice = inputs[failed].choice
		}
		return append(outputs, inputs...)
	}
	// Where the link left no machine code for the GPU, the driver links its inputs again.
	unserved := func(l loaded) bool { return l.module.Linked && !l.loads }
	if failed < 0 && slices.ContainsFunc(outputs, unserved) {
		return append(slices.DeleteFunc(outputs, unserved), inputs...)
	}
	for i := range outputs {
		if unserved(outputs[i]) {
			outputs[i].choice = inputs[failed].choice
		}
	}
	return outputs
}
