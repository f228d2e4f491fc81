// Package rules decides how a compiler's command line must change. It is pure:
// whatever it learns of the machine comes through World. Each file has one concern.
package rules

import (
	"nvshim/shim/args"
	"nvshim/shim/view"
	"nvshim/toolchains"
)

// Build is what all compiles of one build have in common.
type Build struct {
	View    view.Dir
	Toolkit toolchains.Toolkit
	Host    toolchains.Host
	// HostPinned is set when --host chose Host, which then overrides any -ccbin.
	HostPinned bool
	// HostLinked is set when nvcc must reach Host through the view, because its shell would mangle the real path.
	HostLinked bool
	// Unsupported is set when Host is too new for Toolkit, and the last resort.
	Unsupported bool
	// NoHost says why no host compiler fits. Host is then the one that nvcc would take, if any.
	NoHost *toolchains.Problem
	// Drivers maps a host stand-in's name to the compiler that it runs. One that
	// is not listed runs the next program of its name on PATH.
	Drivers map[string]string
	Target  toolchains.Target
	Native  bool
	Skip    []string
}

// World answers questions about the machine.
type World interface {
	Exists(path ...string) bool
	SameFile(a, b string) bool
	// LinkTarget returns where a symbolic link points, or "".
	LinkTarget(path string) string
	// HeadersRelease returns the release of the CUDA runtime's headers in dir.
	HeadersRelease(dir string) (toolchains.Version, bool)
	// Host describes the compiler that a -ccbin value names.
	Host(name string) (toolchains.Host, error)
	// DefaultHost is the compiler that nvcc would run without -ccbin, or "".
	DefaultHost() string
}

// Plan is one attempt at a compile. It drives running, explain and the summary.
type Plan struct {
	Dialect args.Dialect
	Line    args.Line
	Phase   args.Phase
	Host    toolchains.Host
	Changes []toolchains.Change

	// Images is the device code that Line asks for, if it could be read.
	Images []Image
	// Lowerings must each be shown harmless before the plan may run.
	Lowerings []Lowering
	// Optional is set when the plan has architectures that the build did not ask
	// for. If it fails, the build is tried as it was asked.
	Optional bool
	// PTXVersion is the version to lower PTX output to, if it is not zero.
	PTXVersion toolchains.Version
}

// Outputs returns the files that the plan writes, where its line tells.
func (p Plan) Outputs() []string {
	if p.Host.Family == toolchains.MSVC {
		return p.Line.Outputs(p.Phase, ".obj")
	}
	return p.Line.Outputs(p.Phase, ".o")
}

// ForNVCC plans a call of nvcc.
func ForNVCC(build *Build, world World, line args.Line, repairs Repairs) (Plan, error) {
	p := newPlanner(args.NVCC, build, world, line, repairs)
	if p.Phase == args.Query {
		return p.Plan, nil
	}
	if build.Host.Family == toolchains.MSVC {
		if build.NoHost != nil {
			return p.Plan, build.NoHost
		}
		p.forwardToCL()
		p.chooseCL()
	} else {
		p.dropMSVCFlags()
		p.forwardHostFlags()
		p.chooseHost()
	}
	p.redirectIncludes()
	p.redirectLibraries()
	if err := p.fitArchitectures(); err != nil {
		return p.Plan, err
	}
	p.answerGPUProbe()
	p.preventLinkErrors()
	p.applyFixes()
	return p.Plan, nil
}

// ForHost plans a call of the host compiler that involves CUDA.
func ForHost(dialect args.Dialect, build *Build, world World, line args.Line, repairs Repairs) Plan {
	p := newPlanner(dialect, build, world, line, repairs)
	if dialect == args.CL {
		p.translateForCL()
	} else {
		p.dropMSVCFlags()
	}
	p.redirectIncludes()
	p.supplyHeaders()
	p.answerGPUProbe()
	p.redirectLibraries()
	p.applyFixes()
	if dialect == args.CL {
		p.finishForCL()
	}
	return p.Plan
}
