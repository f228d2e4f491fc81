package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Python describes an interpreter's environment. It does not import torch.
func (p *Prober) Python(executable string) (toolchains.Python, error) {
	python := toolchains.Python{Executable: executable}
	var err error
	if python.SitePackages, err = p.searchPath(executable); err != nil {
		return python, err
	}
	p.Seen.Watch(python.SitePackages...)
	for _, site := range slices.Backward(python.SitePackages) { // the first one wins
		if text, err := os.ReadFile(filepath.Join(site, "torch", "version.py")); err == nil {
			python.Torch = submatch(`(?m)^__version__\b.*=\s*['"]([^'"]+)`, string(text))
			python.TorchCUDA, _ = toolchains.ParseVersion(submatch(`(?m)^cuda\b.*=\s*['"]([\d.]+)`, string(text)))
		}
		for _, wheel := range children(site, "nvidia_cuda_nvrtc*.dist-info") {
			python.NVRTC, _ = toolchains.ParseVersion(submatch(`-(\d+\.\d+)`, filepath.Base(wheel)))
		}
	}
	return python, nil
}

// searchPath returns sys.path, less the working folder.
func (p *Prober) searchPath(executable string) ([]string, error) {
	ask := func(seen *store.Stamps) ([]string, error) {
		seen.Watch(executable, filepath.Join(filepath.Dir(executable), "..", "pyvenv.cfg"))
		const script = `import sys; del sys.path[0]; import json; print("\n" + json.dumps(sys.path))`
		printed, err := p.output(compilerTimeout, "", executable, "-c", script)
		var dirs []string
		if err == nil {
			err = json.Unmarshal([]byte(submatch(`(?m)^(\[.*\])\s*$`, printed)), &dirs)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot ask %s for its packages: %w", executable, err)
		}
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) || !Exists(dir) })
		seen.Watch(dirs...)
		seen.Watch(filepath.Join(p.Env.Get("HOME"), ".local", "lib"))
		return dirs, nil
	}
	// pyenv's and asdf's scripts choose an interpreter anew on each call.
	if filepath.Base(filepath.Dir(executable)) == "shims" {
		return ask(&store.Stamps{})
	}
	return store.Remember(p.Store, []string{"python", executable, p.Env.Get("PYTHONPATH"), p.Env.Get("PYTHONNOUSERSITE")}, ask)
}

// PythonOf returns the interpreter that a build command uses, if it uses one.
func PythonOf(env environ.Env, command []string) string {
	if len(command) > 0 && slices.Contains([]string{"cargo", "nvcc"}, environ.ProgramName(command[0])) {
		return ""
	}
	words := slices.Clone(command)
	if script := slices.Index(command, "-c") + 1; script > 0 && script < len(command) && strings.HasSuffix(environ.ProgramName(command[0]), "sh") {
		words = environ.Words(command[script])
	}
	for i, word := range words {
		name := strings.TrimRight(environ.ProgramName(word), "0123456789.")
		path, found := env.Find(word, environ.Any)
		switch {
		case !found:
		case name == "python":
			return path
		case name == "uv":
			return pythonOfUV(env, words[i+1:])
		case name == "pip" || name == "pytest" || name == "torchrun":
			return firstOf(pythonOption(env, words[i+1:]), interpreterOf(env, path))
		}
	}
	return activePython(env)
}

func firstOf(paths ...string) string {
	if i := slices.IndexFunc(paths, environ.IsProgram); i >= 0 {
		return paths[i]
	}
	return ""
}

func activePython(env environ.Env) string {
	return firstOf(pythonIn(env.Get("VIRTUAL_ENV")), pythonIn(env.Get("CONDA_PREFIX")))
}

func pythonIn(prefix string) string {
	if prefix == "" {
		return ""
	}
	prefix, _ = filepath.Abs(prefix)
	return firstOf(filepath.Join(prefix, "bin", "python"), filepath.Join(prefix, "Scripts", "python.exe"), filepath.Join(prefix, "python.exe"))
}

// pythonOption reads --python, which names an interpreter or an environment.
func pythonOption(env environ.Env, arguments []string) string {
	for i, word := range arguments {
		value, found := strings.CutPrefix(word, "--python=")
		if (word == "--python" || word == "-p") && i+1 < len(arguments) {
			value, found = arguments[i+1], true
		}
		if found {
			path, _ := env.Find(value, environ.Any)
			return firstOf(pythonIn(value), path)
		}
	}
	return ""
}

func pythonOfUV(env environ.Env, arguments []string) string {
	system, _ := env.Find("python3", environ.Any)
	if slices.Contains(arguments, "--system") {
		return system
	}
	var project string
	for dir, _ := os.Getwd(); project == "" && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if venv := filepath.Join(dir, ".venv"); trusted(venv) {
			project = pythonIn(venv)
		}
	}
	named := pythonOption(env, arguments)
	if slices.Contains(arguments, "pip") {
		return firstOf(named, activePython(env), project, system)
	}
	return firstOf(project, named, system)
}

// interpreterOf returns the Python that runs a script such as pip.
func interpreterOf(env environ.Env, script string) string {
	text, _ := os.ReadFile(script)
	if words := strings.Fields(submatch(`\A#!(.*python.*)`, string(text))); len(words) > 0 {
		if len(words) > 1 && filepath.Base(words[0]) == "env" {
			words[0], _ = env.Find(words[1], environ.Any)
		}
		if environ.IsProgram(words[0]) {
			return words[0]
		}
	}
	dir := filepath.Dir(script)
	return firstOf(filepath.Join(dir, environ.Exe("python")), filepath.Join(dir, "python3"), pythonIn(filepath.Dir(dir)))
}
