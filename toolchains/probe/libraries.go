package probe

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
)

// LibraryVariables name the folder of a library that is installed by itself.
var LibraryVariables = []string{"CUDNN_PATH", "CUDNN_ROOT", "CUDNN_HOME", "NCCL_ROOT", "NCCL_HOME"}

// Libraries finds the CUDA libraries that toolkit lacks, in the build's Python
// and conda environments. It takes only those made for the same major release.
func (p *Prober) Libraries(toolkit toolchains.Toolkit, python toolchains.Python) []toolchains.Library {
	donors := p.donors(strconv.Itoa(toolkit.Version.Major), python)
	var libraries []toolchains.Library
	for _, kind := range toolchains.LibraryKinds {
		if slices.ContainsFunc(toolkit.Includes, func(dir string) bool { return Exists(dir, kind.Header) }) {
			continue
		}
		i := slices.IndexFunc(donors, func(root string) bool { return Exists(root, "include", kind.Header) })
		if i < 0 {
			continue
		}
		library := toolchains.Library{Name: kind.Name, Include: filepath.Join(donors[i], "include")}
		for _, dir := range []string{"lib", "lib64", "lib/x64"} {
			if Exists(donors[i], dir) {
				library.Lib = filepath.Join(donors[i], dir)
			}
		}
		p.Seen.Watch(filepath.Join(library.Include, kind.Header))
		libraries = append(libraries, library)
	}
	return libraries
}

// donors lists folders with an include and a lib folder, best first.
func (p *Prober) donors(major string, python toolchains.Python) []string {
	var roots []string
	for _, name := range LibraryVariables {
		if root := p.Env.Get(name); filepath.IsAbs(root) {
			roots = append(roots, root)
		}
	}
	for _, site := range python.SitePackages {
		for _, root := range children(filepath.Join(site, "nvidia"), "*") {
			name := filepath.Base(root)
			if name == "cu"+major || len(children(site, "nvidia_"+name+"_cu"+major+"-*")) > 0 {
				roots = append(roots, root)
			}
		}
	}
	prefixes := []string{p.Env.Get("CONDA_PREFIX")}
	if python.Executable != "" {
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(python.Executable)))
	}
	for _, prefix := range prefixes {
		packages := children(filepath.Join(prefix, "conda-meta"), "cuda*-"+major+".*.json")
		if prefix != "" && slices.ContainsFunc(packages, func(path string) bool {
			name, _, _ := strings.Cut(filepath.Base(path), "-"+major+".")
			return name == "cuda-version" || name == "cudatoolkit" || name == "cuda-cudart"
		}) {
			roots = append(roots, filepath.Join(prefix, "targets", TargetName()), prefix, filepath.Join(prefix, "Library"))
		}
	}
	return roots
}
