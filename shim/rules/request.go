package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// request is the device code that a command line asks for.
type request struct {
	images []Image
	// byArg holds the images of each option that counts, by its place in the line.
	byArg map[int][]Image
	// vague is set when an option is "native", or has lost its value.
	vague bool
	// misspelled is an option that names its architecture as nvidia-smi does.
	misspelled string
}

// readRequest reports false for a line that nvcc should reject in its own words.
func readRequest(line args.Line, toolkit toolchains.Toolkit) (request, bool) {
	r := request{byArg: map[int][]Image{}}
	lastArch := line.LastIndex("-arch")
	if lastArch < 0 && line.Has("-code") {
		return r, false
	}
	for i, arg := range line {
		var arch string
		var codes []string
		switch {
		case i == lastArch:
			arch, codes = arg.Value, args.Items(args.NVCC, line, "-code")
		case arg.Is("-gencode"):
			if arch, codes = splitGencode(arg.Value); arg.Value != "" && len(codes) == 0 {
				return r, false
			}
		default:
			continue
		}
		if slices.Contains([]string{"", "native", "sm_", "compute_", "sm_native", "compute_native", "any", "auto"}, arch) {
			r.vague = true
			continue
		}
		proper := slices.Clone(codes)
		for j, code := range codes {
			proper[j] = properName(code)
		}
		images, ok := imagesOf(properName(arch), proper, toolkit)
		if !ok {
			return r, false
		}
		if r.images = append(r.images, images...); properName(arch) == arch && slices.Equal(proper, codes) {
			r.byArg[i] = images
		} else {
			r.misspelled = arg.String()
		}
	}
	return r, true
}

// splitGencode reads arch=compute_80,code=[sm_80,compute_80] and its other spellings.
func splitGencode(value string) (arch string, codes []string) {
	for word := range strings.SplitSeq(strings.NewReplacer(`"`, "", "[", "", "]", "", " ", "").Replace(value), ",") {
		if name, isArch := strings.CutPrefix(word, "arch="); isArch {
			arch = name
		} else if word != "" {
			codes = append(codes, strings.TrimPrefix(word, "code="))
		}
	}
	return arch, codes
}

// properName turns 8.6, 86 and compute_8.6 into what nvcc takes.
func properName(name string) string {
	arch, err := toolchains.ParseArch(name)
	switch {
	case err != nil:
		return name
	case strings.HasPrefix(name, string(PTX)):
		return arch.Virtual()
	case strings.HasPrefix(name, string(LTO)):
		return string(LTO) + arch.Digits()
	}
	return arch.String()
}

func parseCode(name string) (toolchains.Arch, Form, bool) {
	for _, form := range []Form{MachineCode, PTX, LTO} {
		if arch, err := toolchains.ParseArch(name); err == nil && name == string(form)+arch.Digits() {
			return arch, form, true
		}
	}
	return toolchains.Arch{}, "", false
}

func imagesOf(name string, codes []string, toolkit toolchains.Toolkit) ([]Image, bool) {
	if name == "all" || name == "all-major" {
		return allImages(toolkit, name == "all-major"), true
	}
	virtual, form, ok := parseCode(name)
	if len(codes) == 0 && form == MachineCode {
		return []Image{imageOf(virtual, MachineCode), imageOf(virtual, PTX)}, ok
	}
	if len(codes) == 0 {
		return []Image{imageOf(virtual, form)}, ok
	}
	var images []Image
	for _, code := range codes {
		arch, form, known := parseCode(code)
		images, ok = append(images, Image{virtual, arch, form}), ok && known
	}
	return images, ok
}

// writeImages makes the line ask for images, touching as few options as it can.
func (p *planner) writeImages(asked request, images []Image) {
	var covered []Image
	kept := map[int]bool{}
	for i, own := range asked.byArg {
		if !slices.ContainsFunc(own, func(image Image) bool { return !slices.Contains(images, image) }) {
			kept[i], covered = true, append(covered, own...)
		}
	}
	keepsArch, place := kept[p.Line.LastIndex("-arch")], -1
	p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
		place++
		return nil, arg.Is("-gencode") && !kept[place] || arg.Is("-arch", "-code") && !keepsArch
	})
	for _, image := range images {
		if !slices.Contains(covered, image) {
			p.Line, covered = p.Line.With(image.option()), append(covered, image)
		}
	}
	p.Images = images
}
