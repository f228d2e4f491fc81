package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// Form is a kind of device code, named by its prefix in nvcc's options.
type Form string

// The forms of device code.
const (
	MachineCode Form = "sm_"
	PTX         Form = "compute_"
	LTO         Form = "lto_"
)

// Image is one piece of device code: the source as compiled for Virtual, in
// Form for Arch.
type Image struct {
	Virtual, Arch toolchains.Arch
	Form          Form
}

func imageOf(arch toolchains.Arch, form Form) Image { return Image{arch, arch, form} }

func (i Image) String() string { return string(i.Form) + i.Arch.Digits() }

func (i Image) option() args.Arg {
	return args.NVCC.Option("-gencode", "arch="+i.Virtual.Virtual()+",code="+i.String())
}

// suits reports whether gpu could run the image, given a new enough driver.
func (i Image) suits(gpu toolchains.Arch) bool {
	if i.Form == PTX {
		return i.Arch.PTXRunsOn(gpu)
	}
	return i.Arch.MachineCodeRunsOn(gpu)
}

// MajorArchs returns the oldest architecture that toolkit has of each generation.
func MajorArchs(toolkit toolchains.Toolkit) []toolchains.Arch {
	return slices.CompactFunc(slices.Clone(toolkit.Archs), func(a, b toolchains.Arch) bool { return a.Number/10 == b.Number/10 })
}

func allImages(toolkit toolchains.Toolkit, majorOnly bool) []Image {
	archs, majors := toolkit.Archs, MajorArchs(toolkit)
	if majorOnly {
		archs = majors
	}
	var images []Image
	for _, arch := range archs {
		images = append(images, imageOf(arch, MachineCode))
	}
	if len(majors) > 0 {
		images = append(images, imageOf(majors[len(majors)-1], PTX))
	}
	return images
}

// Virtuals returns the architectures that the plan compiles its sources for.
func (p Plan) Virtuals() []toolchains.Arch {
	var archs []toolchains.Arch
	for _, image := range p.Images {
		archs = append(archs, image.Virtual)
	}
	return toolchains.SortArchs(archs)
}

// Archs returns the architectures that the plan makes code for.
func (p Plan) Archs() []toolchains.Arch {
	var archs []toolchains.Arch
	for _, image := range p.Images {
		archs = append(archs, image.Arch)
	}
	return toolchains.SortArchs(archs)
}

// ShareElsewhere estimates the part of the plan's work that building only for gpus would save.
func (p Plan) ShareElsewhere(gpus []toolchains.Arch) float64 {
	passes := len(p.Archs())
	if len(gpus) == 0 || passes <= len(gpus) {
		return 0
	}
	const hostPass = 1
	return float64(passes-len(gpus)) / float64(passes+hostPass)
}

// NeededBy reports whether one of gpus would be left with nothing to run if the
// plan left out an architecture.
func (p Plan) NeededBy(gpus []toolchains.Arch, number int) bool {
	return slices.ContainsFunc(gpus, func(gpu toolchains.Arch) bool {
		suiting := lists.Where(p.Images, func(image Image) bool { return image.suits(gpu) })
		return gpu.Number == number || len(suiting) > 0 && !slices.ContainsFunc(suiting, func(image Image) bool { return image.Virtual.Number != number })
	})
}

func listImages(images []Image) string {
	var names []string
	for _, image := range images {
		if !slices.Contains(names, image.String()) {
			names = append(names, image.String())
		}
	}
	return strings.Join(names, ", ")
}
