package shim

import (
	"path/filepath"
	"regexp"
	"strings"

	"nvshim/shim/args"
	"nvshim/toolchains"
)

// cmakeProbeOf returns the source's name, if it is one with which CMake examines nvcc.
func cmakeProbeOf(line args.Line) string {
	if sources := line.Sources(); len(sources) == 1 && strings.HasPrefix(filepath.Base(sources[0]), "CMakeCUDACompiler") {
		return filepath.Base(sources[0])
	}
	return ""
}

// linkerForCMake returns an edit of the steps that nvcc -v shows to CMake, or nil
// for any other compile. CMake links CUDA programs with the compiler that it
// reads there, so that must be the stand-in, or no link would be repaired.
func (c *Compile) linkerForCMake(a *attempt) func(string) string {
	if cmakeProbeOf(a.Line) != "CMakeCUDACompilerId.cu" || a.Host.Family != toolchains.GCC {
		return nil
	}
	// The stand-in must lead to the compiler that nvcc uses.
	if a.Line.Has("-ccbin") && c.setup.Drivers["g++"] != a.Host.CXX {
		return nil
	}
	link := regexp.MustCompile(`(?m)^#\$ (?:"[^"]*")?\S+( .*-Wl,--start-group .*)$`)
	return func(output string) string {
		return link.ReplaceAllString(output, `#$$ "`+c.setup.View.StandIn("g++")+`"$1`)
	}
}
