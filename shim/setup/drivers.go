package setup

import (
	"path/filepath"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// drivers is how the build's C and C++ compilers reach the real ones.
type drivers struct {
	standIns []string
	real     map[string]string // see rules.Build.Drivers
	// variables maps CC and CXX, where they are to be set, to a stand-in.
	variables map[string]string
}

// chooseDrivers makes the build's compilers follow nvcc's host compiler when
// that was replaced, or else their C++ libraries would not link.
func chooseDrivers(survey *Survey, choice toolchains.Choice) drivers {
	if choice.Host.Family == toolchains.MSVC {
		return msvcDrivers(survey, choice.Host)
	}
	d := drivers{standIns: []string{"c++", "g++", "cc", "gcc"}, real: map[string]string{}, variables: map[string]string{}}
	env, host := survey.request.Env, choice.Host
	pinned := env.Get(HostOption) != ""
	replaced := pinned || len(survey.Hosts) > 0 && host.CXX != survey.Hosts[0].CXX
	if replaced {
		d.real = map[string]string{"c++": host.CXX, "g++": host.CXX, "cc": host.CC, "gcc": host.CC}
		d.variables = map[string]string{"CXX": "c++", "CC": "cc"}
	}
	for _, variable := range []string{"CC", "CXX"} {
		program, _ := probe.CompilerIn(environ.Words(env.Get(variable)))
		if program == "" || pinned {
			continue
		}
		named, err := survey.prober.Host(program)
		if replaced && err == nil && named.Family == toolchains.GCC && !choice.Toolkit.Accepts(named) {
			continue
		}
		// The user's own choice stays, behind a stand-in of the same name.
		delete(d.variables, variable)
		path, found := env.Find(program, probe.IsReal)
		if _, isDriver := probe.ParseDriver(environ.ProgramName(program)); found && isDriver && err == nil {
			name := filepath.Join("named", environ.ProgramName(program))
			if old, taken := d.real[name]; !taken || old == path {
				d.real[name], d.variables[variable] = path, name
				d.standIns = slices.Compact(append(d.standIns, name))
			}
		}
	}
	return d
}
