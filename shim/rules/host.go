package rules

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// chooseHost makes nvcc run a host compiler that the toolkit accepts.
func (p *planner) chooseHost() {
	named := p.Line.Value("-ccbin")
	switch {
	case p.repairs.Host != nil:
		p.useHost(*p.repairs.Host)
	case p.build.Host.CXX == "": // there is none to offer
	case !p.Line.Has("-ccbin"):
		if current := p.world.DefaultHost(); !p.isBuildHost(current) {
			p.useHost(p.build.Host)
			p.noteRoutine("gcc-too-new", "named the build's host compiler, %s, with -ccbin", p.build.Host)
		}
	default:
		p.checkNamedHost(named)
	}
	if p.build.Unsupported && p.Host == p.build.Host {
		flags := toolchains.LastResortFlags(p.build.Toolkit, p.Host)
		if p.add(args.Split(args.NVCC, flags...)...) {
			p.noteRoutine("unsupported-gcc", "added %s", environ.Join(flags))
		}
	}
}

func (p *planner) isBuildHost(path string) bool {
	return path == p.build.Host.CC || path == p.build.Host.CXX
}

func (p *planner) checkNamedHost(named string) {
	if dir, isStandIn := view.Containing(named); isStandIn {
		name, _ := filepath.Rel(dir.HostBin(), strings.TrimSuffix(named, ".exe"))
		named = cmp.Or(p.build.Drivers[name], p.build.Host.CXX)
		p.useHost(toolchains.Host{CXX: named})
		p.Host = p.build.Host
		p.noteRoutine("gcc-too-new", "named the real compiler behind the stand-in in -ccbin")
	}
	if p.isBuildHost(named) {
		if p.build.HostLinked && !strings.HasPrefix(p.Line.Value("-ccbin"), string(p.build.View)) {
			p.useHost(p.build.Host)
			p.noteRoutine(toolchains.ViewID, "named the host compiler by a path that nvcc's shell leaves alone")
		}
		return
	}
	host, err := p.world.Host(named)
	isCross := err == nil && host.Machine != p.build.Host.Machine
	switch {
	case errors.Is(err, toolchains.ErrOtherCompiler) || isCross:
		p.Host = host
	case err != nil && p.allows("host-compiler-missing"):
		p.useHost(p.build.Host)
		p.note("host-compiler-missing", "using %s (%s) in place of -ccbin %v", p.build.Host, p.build.Host.CXX, err)
	case err != nil:
	case p.isBuildHost(host.CXX):
	case p.build.HostPinned:
		p.useHost(p.build.Host)
		p.note("gcc-too-new", "using %s from --host in place of -ccbin %s", p.build.Host, named)
	case !p.build.Toolkit.Accepts(host) && p.build.NoHost == nil && p.allows("gcc-too-new"):
		p.useHost(p.build.Host)
		p.note("gcc-too-new", "using %s in place of -ccbin %s, because %s", p.build.Host, named, p.build.Toolkit.Refusal(host))
	default:
		p.Host = host
	}
}

// useHost removes every other -ccbin, since nvcc warns of a repeated one.
func (p *planner) useHost(host toolchains.Host) {
	path := host.CXX
	if p.build.HostLinked && filepath.Dir(path) == filepath.Dir(p.build.Host.CXX) {
		path = filepath.Join(p.build.View.HostLink(), filepath.Base(path))
	}
	p.Line = p.Line.Without("-ccbin").With(args.NVCC.Option("-ccbin", path))
	p.Host = host
}
