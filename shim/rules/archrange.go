package rules

import (
	"fmt"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// Lowering is an architecture that the toolkit lacks, served by an older one.
// It is harmless only if the project's device code is the same for both.
type Lowering struct {
	From, To toolchains.Arch
	// Optional is set when the build did not ask for From, and can do without it.
	Optional bool
}

func (p *planner) withoutTooOld(images []Image) ([]Image, error) {
	toolkit := p.build.Toolkit
	if !p.allows("arch-too-old") {
		return images, nil
	}
	var kept, dropped []Image
	for _, image := range images {
		switch {
		case toolkit.Dropped(image.Arch):
			dropped = append(dropped, image)
		case toolkit.Dropped(image.Virtual):
			kept = append(kept, imageOf(image.Arch, image.Form))
			p.note("arch-too-old", "compiling %s from its own architecture, since %s lacks %s", image, toolkit, image.Virtual.Virtual())
		default:
			kept = append(kept, image)
		}
	}
	if len(dropped) == 0 {
		return kept, nil
	}
	for _, gpu := range lists.Where(p.gpus(), toolkit.Dropped) {
		if slices.ContainsFunc(dropped, func(image Image) bool { return image.suits(gpu) }) {
			last, _ := toolchains.LastRelease(gpu)
			return nil, &toolchains.Problem{
				ID:    "arch-too-old",
				Cause: fmt.Sprintf("the target GPU needs %s, which %s no longer compiles for; CUDA %s is the last release that does", gpu, toolkit, last),
				Cure:  "Install it: " + toolchains.InstallCUDA(last) + "\nOr, to build for other GPUs, name them with --gpus.",
			}
		}
	}
	if len(kept) > 0 {
		p.note("arch-too-old", "dropped %s, which %s no longer compiles for", listImages(dropped), toolkit)
		return kept, nil
	}
	oldest := toolkit.Archs[0]
	if next := slices.IndexFunc(toolkit.Archs, func(arch toolchains.Arch) bool { return arch.Number > dropped[0].Arch.Number }); next >= 0 {
		oldest = toolkit.Archs[next]
	}
	for _, image := range dropped {
		kept = append(kept, imageOf(oldest, image.Form))
	}
	p.note("arch-too-old", "building for %s in place of %s, which %s no longer compiles for", oldest, listImages(dropped), toolkit)
	return kept, nil
}

// lowered replaces what is too new for the toolkit by the newest PTX below it.
func (p *planner) lowered(images []Image, optional bool) []Image {
	toolkit := p.build.Toolkit
	var result []Image
	for _, image := range images {
		newest, found := toolkit.NewestUpTo(image.Virtual)
		if !toolkit.Predates(image.Arch) || !found || !p.allows("arch-too-new") {
			result = append(result, image)
			continue
		}
		replacement := imageOf(newest, PTX)
		if newest.Number == image.Arch.Number { // only the suffix is too new
			replacement.Form = image.Form
		}
		result = append(result, replacement)
		if lowering := (Lowering{image.Virtual, newest, optional}); image.Virtual != newest && !slices.Contains(p.Lowerings, lowering) {
			p.Lowerings = append(p.Lowerings, lowering)
		}
		p.note("arch-too-new", "serving %s with %s, the nearest that %s has; the device code is checked to be the same", image.Arch, replacement, toolkit)
	}
	return result
}

// Refusal is the error for a lowering that would change the program.
func (l Lowering) Refusal(toolkit toolchains.Toolkit, reason string) error {
	problem := &toolchains.Problem{ID: "arch-too-new", Cause: fmt.Sprintf("%s cannot compile for %s, and %s", toolkit, l.From, reason)}
	if release, known := toolchains.FirstRelease(l.From); known {
		problem.Cure = fmt.Sprintf("%s needs CUDA %s or newer: %s", l.From, release, toolchains.InstallCUDA(release))
	} else {
		problem.Cure = fmt.Sprintf("Install a CUDA release that knows %s.", l.From)
	}
	return problem
}
