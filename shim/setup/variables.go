package setup

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/view"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// ViewVariable names the view of the build in progress. A stand-in that lies
// elsewhere, as one in an old CMake cache does, hands over to that view's.
const ViewVariable = "NVSHIM_VIEW"

const (
	// checkedVariable tells the stand-ins that `run` has just checked the view.
	checkedVariable = "NVSHIM_CHECKED"
	// undoVariable holds the old and new value of each variable that was set.
	undoVariable = "NVSHIM_UNDO"
)

func checkedMark(dir view.Dir, env environ.Env) string {
	return store.Key(append(env.Only(planOptions...), string(dir))...)
}

// MarkChecked spares the stand-ins of a build that starts now from checking the machine again.
func (r *Resolution) MarkChecked(env environ.Env) environ.Env {
	return env.With(checkedVariable, checkedMark(r.View, env))
}

// Apply returns env, which Undo has cleaned, with what each caller reads.
func (r *Resolution) Apply(env environ.Env) environ.Env {
	env = r.inPrompt(env)
	values := map[string]string{}
	r.nameToolkit(env, values)
	r.nameCompilers(env, values)
	r.nameArchitectures(env, values)
	r.nameLibraries(env, values)

	history := map[string][2]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if old := env.Get(name); old != values[name] {
			history[name] = [2]string{old, values[name]}
			env = env.With(name, values[name])
		}
	}
	prepend := func(name string, entries ...string) {
		env = env.With(name, environ.JoinList(append(entries, env.List(name)...)))
	}
	prepend("PATH", r.View.Bin(), r.View.HostBin())
	if !slices.Contains(r.Skip, "stray-device-runtime") {
		prepend("CMAKE_PREFIX_PATH", string(r.View))
		prepend("CMAKE_LIBRARY_PATH", r.View.Lib())
	}
	if r.Host.Family == toolchains.MSVC {
		prepend("LIB", r.View.Lib())
		if slices.ContainsFunc(env.List("INCLUDE"), probe.HoldsHeaders) {
			prepend("INCLUDE", r.View.Include())
		}
	}
	// A ccache in front of a stand-in must tell one plan from another.
	prepend("CCACHE_EXTRAFILES", r.View.NameFile())
	undo, _ := json.Marshal(history)
	return env.With(undoVariable, string(undo)).With(ViewVariable, string(r.View))
}

func (r *Resolution) nameToolkit(env environ.Env, values map[string]string) {
	// Hand-written Makefiles read the last few.
	for _, name := range slices.Concat(probe.RootVariables, []string{"CUDAPATH", "CUDA_DIR", "CUDADIR", "CUDA_INSTALL_PATH", "CUDA_TOOLKIT_PATH"}) {
		values[name] = string(r.View)
	}
	if r.Host.Family == toolchains.MSVC { // torch, CuPy and others load the DLLs in its bin
		values["CUDA_PATH"] = r.Toolkit.Root
	}
	for _, name := range probe.NVCCVariables {
		values[name] = withProgram(env.Get(name), r.View.NVCC())
	}
	if old := env.Get("PYTORCH_NVCC"); old != "" {
		values["PYTORCH_NVCC"] = withProgram(old, r.View.NVCC())
	}
	// These come before -isystem, and would hide the view.
	for _, name := range environ.IncludeVariables {
		dirs := env.List(name)
		if i := slices.IndexFunc(dirs, probe.HoldsHeaders); i >= 0 {
			values[name] = environ.JoinList(slices.Insert(dirs, i, r.View.Include()))
		}
	}
}

// withProgram replaces the compiler in a value such as "ccache g++ -m64".
func withProgram(value, program string) string {
	words := environ.Words(value)
	if _, i := probe.CompilerIn(words); i >= 0 && len(words) > 1 {
		words[i] = program
		return environ.Join(words)
	}
	return program
}

func (r *Resolution) nameCompilers(env environ.Env, values map[string]string) {
	for variable, standIn := range r.drivers.variables {
		path := r.View.StandIn(standIn)
		if strings.Contains(path, " ") { // many callers split these at spaces
			path = filepath.Base(path)
		}
		values[variable] = withProgram(env.Get(variable), path)
	}
	for _, variable := range probe.HostVariables {
		if named := env.Get(variable); named != "" && r.NoHost == nil {
			if host, err := r.Survey.prober.Host(named); err != nil || r.HostPinned || !r.Toolkit.Accepts(host) {
				values[variable] = r.Host.CXX
			}
		}
	}
}

func (r *Resolution) nameLibraries(env environ.Env, values map[string]string) {
	if probe.Exists(r.View.Include(), "cudnn.h") && env.Get("CUDNN_PATH") == "" {
		values["CUDNN_PATH"] = string(r.View)
	}
	// setuptools would keep an extension that was built under another plan.
	if r.Survey.Python.Executable != "" && env.Get("DIST_EXTRA_CONFIG") == "" {
		values["DIST_EXTRA_CONFIG"] = r.View.SetuptoolsConfig()
	}
	for variable := range r.packages {
		if env.Get(variable) == "" {
			values[variable] = r.View.Package(variable)
		}
	}
}
