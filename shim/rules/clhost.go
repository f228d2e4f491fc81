package rules

import (
	"errors"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
)

// chooseCL is chooseHost for MSVC. nvcc is always told which cl to use, and
// not to run vcvars, which would bring in the install's default toolset.
func (p *planner) chooseCL() {
	if p.allows("msvc-32-bit") {
		p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
			is32 := arg.Is("-m") && arg.Value == "32" || arg.Is(args.Unknown) && arg.Value == "--m32"
			if is32 {
				p.note("msvc-32-bit", "dropped %s, since CUDA has only 64-bit code", arg)
			}
			return nil, is32
		})
	}
	if host, ours := p.namedCL(); ours {
		p.useHost(host)
		p.Line = p.Line.Rewrite(func(arg args.Arg) (args.Line, bool) {
			return nil, arg.Is(args.Unknown) && strings.TrimLeft(arg.Value, "-") == "force-cl-env-setup"
		})
		p.add(args.NVCC.Option("-use-local-env"))
		p.noteRoutine("msvc-32-bit", "named %s with -ccbin, and gave it the environment of its own prompt", host)
	}
}

// namedCL returns the cl for the line, unless its -ccbin is to be left alone.
func (p *planner) namedCL() (host toolchains.Host, ours bool) {
	named, own := p.Line.Value("-ccbin"), p.build.Host
	if p.repairs.Host != nil {
		return *p.repairs.Host, true
	}
	if _, isStandIn := view.Containing(named); named == "" || named == own.CXX || isStandIn {
		return own, true
	}
	host, err := p.world.Host(named)
	fault := p.build.Toolkit.MSVCFault(host)
	instead := func(id, reason string) (toolchains.Host, bool) {
		if p.allows(id) {
			p.note(id, "using %s in place of -ccbin %s, because %s", own, named, reason)
		}
		return own, p.allows(id)
	}
	switch {
	case errors.Is(err, toolchains.ErrOtherCompiler) || host.Machine == "arm64":
		return host, false
	case err != nil:
		return instead("host-compiler-missing", "there is no such compiler")
	case strings.EqualFold(host.CXX, own.CXX):
		return own, true
	case p.build.HostPinned:
		return instead("msvc-too-new", "--host says so")
	case fault != nil:
		return instead(fault.ID, fault.Cause)
	case host.RunsOn != toolchains.X64:
		return instead("msvc-32-bit", "that is a 32-bit program")
	}
	return host, true
}
