package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// NativeID names the change that --arch native makes.
const NativeID = "arch-native"

// ThreadsID names the change that compiles architectures in parallel.
const ThreadsID = "parallel-architectures"

// SpeedIDs are the changes that --skip takes though they repair no failure.
var SpeedIDs = []string{NativeID, ThreadsID}

// fitArchitectures makes the line ask for device code that the toolkit can
// make and the target GPUs can run. docs/choices.md gives the rules.
func (p *planner) fitArchitectures() error {
	asked, readable := readRequest(p.Line, p.build.Toolkit)
	if !readable || (asked.vague || asked.misspelled != "") && !p.allows("arch-missing") {
		return nil
	}
	if asked.misspelled != "" {
		p.note("arch-missing", "passed %s as nvcc takes it", asked.misspelled)
	}
	images := p.withSuffixes(p.startingImages(asked))
	if len(images) == 0 {
		p.checkPTXVersion()
		return nil
	}
	images, err := p.withoutTooOld(images)
	if err != nil {
		return err
	}
	images = p.withoutRejected(p.withSuffixes(p.withTargets(p.lowered(images, false))))
	if p.Phase.OneArch() && (!slices.Equal(images, asked.images) || asked.misspelled != "") {
		images = p.oneImage(images)
		p.Lowerings = lists.Where(p.Lowerings, func(l Lowering) bool { return l.To == images[0].Virtual })
	}
	if p.Phase == args.Cubin && len(p.Lowerings) > 0 {
		return p.Lowerings[0].Refusal(p.build.Toolkit, "a cubin for an older GPU would not run on it")
	}
	p.writeImages(asked, images)
	p.checkPTXVersion()
	return nil
}

func (p *planner) gpus() []toolchains.Arch { return p.build.Target.GPUs }

func (p *planner) hasDeviceInput() bool {
	return len(p.Line.CUDASources()) > 0 || slices.ContainsFunc(p.Line.Values(args.Input), func(input string) bool { return strings.HasSuffix(input, ".ptx") })
}

// startingImages fills in what the build left open, and applies --arch native.
func (p *planner) startingImages(asked request) []Image {
	open := asked.vague || len(asked.images) == 0
	switch {
	case open && !p.allows("arch-missing"), p.repairs.AsAsked && !asked.vague:
		return asked.images
	case len(p.gpus()) == 0 && asked.vague:
		p.note("arch-missing", "building for all major architectures, since the build named none and no GPU is known")
		return append(asked.images, allImages(p.build.Toolkit, true)...)
	case len(p.gpus()) == 0, len(asked.images) == 0 && !asked.vague && !p.Phase.Links() && !p.hasDeviceInput():
		return asked.images
	case open:
		gpus := p.build.Toolkit.WithoutDropped(p.gpus())
		images := slices.Clone(asked.images)
		for _, gpu := range gpus {
			images = append(images, imageOf(gpu, MachineCode))
		}
		p.note("arch-missing", "building for the target GPUs (%s), since the build named no architecture", toolchains.ListArchs(gpus))
		if p.Optional = !asked.vague; asked.vague || p.build.Native {
			return p.cutToTargets(images)
		}
		return append(images, imageOf(gpus[len(gpus)-1], PTX)) // as nvcc's default has PTX
	}
	return p.cutToTargets(asked.images)
}

func (p *planner) cutToTargets(images []Image) []Image {
	isGeneric := func(image Image) bool { return image.Arch.Suffix == "" }
	// A file that is built only for sm_90a and the like has its reasons.
	if !p.build.Native || !p.allows(NativeID) || !slices.ContainsFunc(images, isGeneric) {
		return images
	}
	form := MachineCode
	if slices.ContainsFunc(images, func(image Image) bool { return image.Form == LTO }) {
		form = LTO
	}
	var cut []Image
	for _, gpu := range p.gpus() {
		suiting := lists.Where(images, func(image Image) bool { return image.suits(gpu) })
		specific := lists.Where(suiting, func(image Image) bool { return !isGeneric(image) })
		switch {
		case len(specific) > 0:
			cut = append(cut, specific...)
		case p.build.Toolkit.Supports(gpu):
			cut = append(cut, imageOf(gpu, form))
		default:
			cut = append(cut, suiting...)
		}
	}
	if len(cut) == 0 || p.Phase.OneArch() && cut[0].Virtual == images[0].Virtual {
		return images
	}
	if listImages(cut) != listImages(images) {
		p.note(NativeID, "building for %s only, in place of %s", listImages(cut), listImages(images))
		p.Optional = p.Optional || slices.ContainsFunc(cut, func(image Image) bool { return !slices.Contains(images, image) })
	}
	return cut
}

// withTargets adds code for each target GPU that could run none of images.
func (p *planner) withTargets(images []Image) []Image {
	toolkit, target := p.build.Toolkit, p.build.Target
	if !p.allows("no-kernel-image") {
		return images
	}
	// PTX output gets its version lowered instead.
	ptxLoads := target.AcceptsPTXFrom(toolkit.Version) || p.Phase == args.PTX
	forced := p.build.Native && !slices.ContainsFunc(images, func(image Image) bool { return image.Arch.Suffix == "" })
	for _, gpu := range p.gpus() {
		if forced || slices.ContainsFunc(images, func(image Image) bool { return image.suits(gpu) && (image.Form != PTX || ptxLoads) }) {
			continue
		}
		if p.Phase.OneArch() || p.repairs.AsAsked || toolkit.Dropped(gpu) {
			p.warn("no-kernel-image", "the target GPU (%s) cannot run the code that is built for %s", gpu, listImages(images))
			continue
		}
		form := MachineCode
		if images[0].Form == LTO {
			form = LTO
		}
		id, reason := "no-kernel-image", "can run none of "+listImages(images)
		if slices.ContainsFunc(images, func(image Image) bool { return image.suits(gpu) }) {
			id, reason = "ptx-newer-than-driver", fmt.Sprintf("has a CUDA %s driver, which cannot load %s's PTX", target.Driver, toolkit)
		}
		if p.allows(id) {
			p.note(id, "added %s, because the target GPU %s", gpu, reason)
			images, p.Optional = append(slices.Clip(images), p.lowered([]Image{imageOf(gpu, form)}, true)...), true
		}
	}
	return images
}

func (p *planner) withSuffixes(images []Image) []Image {
	images = slices.Clone(images)
	for i, image := range images {
		times := len(lists.Where(p.repairs.Suffixed, func(number int) bool { return number == image.Virtual.Number }))
		specific := toolchains.Arch{Number: image.Arch.Number, Suffix: "a"}
		if times == 0 || image.Arch.Suffix != "" || !p.build.Toolkit.Supports(specific) {
			continue
		}
		// This PTX holds the same instructions, and the driver would prefer it to older PTX that works.
		hidesOlder := slices.ContainsFunc(images, func(other Image) bool {
			return other.Form == PTX && other.Arch.Suffix == "" && other.Arch.Number < image.Arch.Number
		})
		if keepsPTX := image.Form == PTX && times == 1 && p.Phase != args.PTX && !hidesOlder; !keepsPTX {
			images[i] = imageOf(specific, image.Form)
			p.note("arch-suffix", "building %s in place of %s, because the code needs that GPU's own instructions", images[i], image)
		}
	}
	return images
}

func (p *planner) withoutRejected(images []Image) []Image {
	kept := lists.Where(images, func(image Image) bool { return !slices.Contains(p.repairs.Rejected, image.Virtual.Number) })
	if len(kept) == 0 {
		return images
	}
	i := slices.IndexFunc(p.repairs.Fixes, func(fix Fix) bool { return fix.Retry.Action == patches.DropFailingArch })
	if len(kept) < len(images) && i >= 0 {
		gone := lists.Where(images, func(image Image) bool { return !slices.Contains(kept, image) })
		p.warn(p.repairs.Fixes[i].ID, "left out %s, which %s cannot compile this code for", listImages(gone), p.build.Toolkit)
	}
	return kept
}

// oneImage picks the oldest, since its PTX serves all the others' GPUs.
func (p *planner) oneImage(images []Image) []Image {
	oldest := slices.MinFunc(images, func(a, b Image) int { return cmp.Compare(a.Arch.Number, b.Arch.Number) })
	switch {
	case p.Phase == args.Cubin:
		oldest.Form = MachineCode
	case oldest.Form != LTO:
		oldest = imageOf(oldest.Virtual, PTX)
	}
	return []Image{oldest}
}

func (p *planner) checkPTXVersion() {
	target, toolkit := p.build.Target, p.build.Toolkit
	if p.Phase == args.PTX && !target.AcceptsPTXFrom(toolkit.Version) && p.allows("ptx-newer-than-driver") {
		p.PTXVersion = toolchains.PTXVersion(target.Driver)
		p.note("ptx-newer-than-driver", "marking PTX as version %s, which the CUDA %s driver loads, once ptxas accepts that", p.PTXVersion, target.Driver)
	}
}
