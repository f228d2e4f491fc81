package setup

import (
	"path/filepath"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/msvc"
	"nvshim/toolchains/probe"
)

// BesideCL are the tools that callers look for in cl's folder.
var BesideCL = []string{"link", "lib"}

// msvcDrivers is chooseDrivers for MSVC. Builds find cl on PATH, so CC and CXX
// change only where they name a cl by its path.
func msvcDrivers(survey *Survey, host toolchains.Host) drivers {
	if host.CXX == "" {
		return drivers{}
	}
	d := drivers{standIns: []string{"cl"}, real: map[string]string{"cl": host.CXX}, variables: map[string]string{}}
	for _, tool := range BesideCL {
		if path := filepath.Join(filepath.Dir(host.CXX), environ.Exe(tool)); environ.IsProgram(path) {
			d.standIns, d.real[tool] = append(d.standIns, tool), path
		}
	}
	for _, variable := range []string{"CC", "CXX"} {
		program, _ := probe.CompilerIn(environ.Words(survey.request.Env.Get(variable)))
		if environ.ProgramName(program) == "cl" && filepath.Base(program) != program {
			d.variables[variable] = "cl"
		}
	}
	return d
}

// inPrompt returns env as the x64 prompt of the chosen MSVC. Undo leaves this
// be: the old and new lists together would pass cmd's limit on a variable.
func (r *Resolution) inPrompt(env environ.Env) environ.Env {
	if r.Host.Family != toolchains.MSVC {
		return env
	}
	env = r.MSVC.Apply(env)
	// The view holds no DLLs, and programs find them on PATH.
	for _, dir := range r.Toolkit.BinDirs {
		for _, dlls := range []string{dir, filepath.Join(dir, "x64"), filepath.Join(dir, "x86_64")} {
			if probe.Exists(dlls) {
				env = msvc.WithFolder(env, "PATH", dlls)
			}
		}
	}
	return env
}
