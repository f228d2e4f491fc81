package probe

import (
	"os"
	"path/filepath"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// RootVariables name a toolkit's folder, and NVCCVariables its compiler.
var (
	RootVariables = []string{"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDA_TOOLKIT_ROOT_DIR"}
	NVCCVariables = []string{"CUDACXX", "NVCC", "CUDA_NVCC_EXECUTABLE"}
)

// ViewCompilerDir is the folder in which a view links to its real nvcc.
const ViewCompilerDir = "libexec"

type lead struct{ path, source string }

// Toolkits returns every toolkit, those that the user named first, and why any
// other named one is unusable.
func (p *Prober) Toolkits(python toolchains.Python) (toolkits []toolchains.Toolkit, broken []error) {
	type result struct {
		toolkit toolchains.Toolkit
		err     error
	}
	leads := p.toolkitLeads(python)
	results := inParallel(leads, func(l lead) result {
		toolkit, err := p.Toolkit(l.path)
		toolkit.Source = l.source
		return result{toolkit, err}
	})
	for _, r := range results {
		if r.err != nil && r.toolkit.NamedByUser() {
			broken = append(broken, r.err)
		}
		if r.err == nil && !slices.ContainsFunc(toolkits, func(old toolchains.Toolkit) bool { return old.NVCC == r.toolkit.NVCC }) {
			toolkits = append(toolkits, r.toolkit)
		}
	}
	// Of those that nobody named, the system's default comes first and then the newest.
	standing := func(t toolchains.Toolkit) toolchains.Version {
		if t.NamedByUser() {
			return toolchains.V(1001, 0)
		}
		if SameFile(t.Root, SystemRoot+"/usr/local/cuda") {
			return toolchains.V(1000, 0)
		}
		return t.Version
	}
	slices.SortStableFunc(toolkits, func(a, b toolchains.Toolkit) int { return standing(b).Compare(standing(a)) })
	return toolkits, broken
}

func (p *Prober) toolkitLeads(python toolchains.Python) []lead {
	var leads []lead
	add := func(path, source string) {
		nvcc, ok := p.NVCCAt(path)
		if ok && !slices.ContainsFunc(leads, func(old lead) bool { return old.path == nvcc }) {
			leads = append(leads, lead{nvcc, source})
		}
	}
	for _, name := range NVCCVariables {
		if program, _ := CompilerIn(environ.Words(p.Env.Get(name))); filepath.IsAbs(program) {
			add(program, name)
		}
	}
	for _, name := range RootVariables {
		add(p.Env.Get(name), name)
	}
	for _, dir := range p.Env.List("PATH") {
		if filepath.IsAbs(dir) {
			add(filepath.Join(dir, environ.Exe("nvcc")), "PATH")
		}
	}
	roots := slices.Concat(p.usualToolkitRoots(), p.Prefixes())
	for _, site := range python.SitePackages {
		roots = append(roots, p.search(filepath.Join(site, "nvidia"), "cu[0-9]*")...)
	}
	for _, root := range roots {
		add(root, toolchains.Searched)
	}
	return leads
}

// NVCCAt returns the real nvcc that path is, or that the folder path holds. A
// view stands for the toolkit that it shows.
func (p *Prober) NVCCAt(path string) (string, bool) {
	if path == "" {
		return "", false
	}
	path, _ = filepath.Abs(path)
	name := environ.Exe("nvcc")
	candidates := []string{path}
	if info, err := os.Stat(path); err != nil {
		p.Seen.Watch(path)
		return "", false
	} else if info.IsDir() {
		candidates = []string{filepath.Join(path, "bin", name), filepath.Join(path, "Library", "bin", name), filepath.Join(path, name)}
	}
	p.Seen.Watch(candidates[0])
	for _, nvcc := range candidates {
		if !environ.IsProgram(nvcc) || IsCacheLink(nvcc) {
			continue
		}
		if IsReal(nvcc) {
			return resolved(nvcc), true
		}
		if shown, err := os.ReadFile(filepath.Join(filepath.Dir(nvcc), "..", ViewCompilerDir, ViewOrigin)); err == nil {
			return string(shown), environ.IsProgram(string(shown))
		}
	}
	return "", false
}

// ViewOrigin is the file in ViewCompilerDir that holds the real nvcc's path.
const ViewOrigin = "origin"
