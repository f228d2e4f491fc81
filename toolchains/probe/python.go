package probe

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/store"
)

// searchPathVariables change where an interpreter looks for packages.
var searchPathVariables = []string{"PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE"}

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
	// A stand-in may be running inside pip's isolated build, whose variables
	// hide the environment's packages. Python takes an empty one as unset.
	asker := Prober{Store: p.Store, Env: p.Env.Without(searchPathVariables...)}
	key := []string{"python", executable}
	for _, name := range searchPathVariables {
		asker.Env, key = append(asker.Env, name+"="+p.Env.Get(name)), append(key, p.Env.Get(name))
	}
	ask := func(seen *store.Stamps) ([]string, error) {
		seen.Watch(executable, filepath.Join(filepath.Dir(executable), "..", "pyvenv.cfg"))
		// -c puts the working folder first, unless PYTHONSAFEPATH is set.
		const script = `import sys; sys.path[:] = filter(None, sys.path); import json; print("\n" + json.dumps(sys.path))`
		printed, err := asker.output(compilerTimeout, "", executable, "-c", script)
		var dirs []string
		if err == nil {
			err = json.Unmarshal([]byte(submatch(`(?m)^(\[".*\])\s*$`, printed)), &dirs)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot ask %s for its packages: %w", executable, err)
		}
		dirs = slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
		seen.Watch(dirs...)
		seen.Watch(filepath.Join(p.Env.Get("HOME"), ".local", "lib"))
		return slices.DeleteFunc(dirs, func(dir string) bool { return !Exists(dir) }), nil
	}
	// pyenv's and asdf's scripts choose an interpreter anew on each call.
	if filepath.Base(filepath.Dir(executable)) == "shims" {
		return ask(&store.Stamps{})
	}
	return store.Remember(p.Store, key, ask)
}
