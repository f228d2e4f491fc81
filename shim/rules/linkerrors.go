package rules

import (
	"slices"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// preventLinkErrors makes the changes whose lack shows only at link time, when
// it is too late to compile again. Neither changes what valid code means.
func (p *planner) preventLinkErrors() {
	makesHostCode := p.Phase >= args.Object && (p.Phase != args.Link || p.Line.Has("-shared"))
	if makesHostCode && p.Host.Family != toolchains.MSVC && p.allows("not-pic") && !slices.ContainsFunc(args.HostWords(p.Line), decidesPIC) {
		p.add(args.ForHost("-fPIC"))
		p.note("not-pic", "added -fPIC, so that the objects can go into a shared library")
	}

	const stub = "-static-global-template-stub"
	if p.Phase >= args.Object && p.build.Toolkit.Version.Major >= 13 && len(p.Line.CUDASources()) > 0 &&
		!p.Line.IsRelocatable() && !p.Line.Has(stub) && p.allows("cuda13-template-stub") {
		p.add(args.NVCC.Option(stub, "false"))
		p.note("cuda13-template-stub", "added %s=false, so that template kernels link across files as in CUDA 12", stub)
	}
}

func decidesPIC(word string) bool {
	word = strings.ToLower(strings.Trim(word, `'"`))
	return hasAnyPrefix(word, []string{"-fpic", "-fpie", "-fno-pic", "-fno-pie", "-mcmodel"})
}
