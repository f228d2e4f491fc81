package probe

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
)

// LibraryVariables name the folder of a library that is installed by itself.
// Each starts with that library's name.
var LibraryVariables = []string{"CUDNN_PATH", "CUDNN_ROOT", "CUDNN_HOME", "NCCL_ROOT", "NCCL_HOME"}

// Libraries finds the CUDA libraries that toolkit lacks, in the build's Python
// and conda environments. It takes only those made for the same major release.
func (p *Prober) Libraries(toolkit toolchains.Toolkit, python toolchains.Python) []toolchains.Library {
	major := toolkit.Version.Major
	shared := slices.Concat(wheelRoots(major, python), p.condaRoots(major, python))
	var libraries []toolchains.Library
	for _, kind := range toolchains.LibraryKinds {
		if slices.ContainsFunc(toolkit.Includes, func(dir string) bool { return Exists(dir, kind.Header) }) {
			continue
		}
		roots := append(p.namedRoots(major, kind), shared...)
		i := slices.IndexFunc(roots, func(root string) bool { return Exists(root, "include", kind.Header) })
		if i < 0 {
			continue
		}
		include := filepath.Join(roots[i], "include")
		p.Seen.Watch(filepath.Join(include, kind.Header))
		libraries = append(libraries, toolchains.Library{Name: kind.Name, Include: include, Lib: libDirOf(kind, roots[i])})
	}
	return libraries
}

// libDirOf returns the folder below root with the library's files, or "" if it has only headers.
func libDirOf(kind toolchains.LibraryKind, root string) string {
	for _, name := range []string{"lib/x64", "lib64", "lib", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"} {
		dir := filepath.Join(root, name)
		if slices.ContainsFunc(children(dir, "*.*"), func(file string) bool { return kind.OwnsLib(toolchains.LinkName(filepath.Base(file))) }) {
			return dir
		}
	}
	return ""
}

// namedRoots returns the folders that the user's variables give for one library.
func (p *Prober) namedRoots(major int, kind toolchains.LibraryKind) []string {
	var roots []string
	for _, name := range LibraryVariables {
		root := p.Env.Get(name)
		if !filepath.IsAbs(root) || !strings.HasPrefix(strings.ToLower(name), kind.Name+"_") {
			continue
		}
		// Such a variable often names a whole toolkit, into which the library was copied.
		if release, isToolkit := HeadersRelease(filepath.Join(root, "include")); !isToolkit || release.Major == major {
			roots = append(roots, root)
		}
	}
	return roots
}

// wheelRoots returns the folders of NVIDIA's wheels for a major release.
func wheelRoots(major int, python toolchains.Python) []string {
	suffix := "cu" + strconv.Itoa(major)
	var roots []string
	for _, site := range python.SitePackages {
		// From CUDA 13 on, most wheels share one folder.
		roots = append(roots, filepath.Join(site, "nvidia", suffix))
		var names []string
		releases := map[string][]string{}
		for _, wheel := range children(site, "nvidia_*_cu[0-9]*-*.dist-info") {
			project, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(wheel), "nvidia_"), "-")
			if at := strings.LastIndex(project, "_"); at > 0 {
				name := project[:at]
				names, releases[name] = append(names, name), append(releases[name], project[at+1:])
			}
		}
		for _, name := range names {
			// The wheels for two releases overwrite each other's files.
			if slices.Equal(slices.Compact(releases[name]), []string{suffix}) {
				roots = append(roots, filepath.Join(site, "nvidia", name), filepath.Join(site, name))
			}
		}
	}
	return roots
}

// condaRoots returns the folders of the build's conda environments, if they are for that major release.
func (p *Prober) condaRoots(major int, python toolchains.Python) []string {
	var prefixes, roots []string
	if python.Executable != "" {
		dir := filepath.Dir(python.Executable) // on Windows, the environment's own folder
		prefixes = append(prefixes, filepath.Dir(dir), dir)
	}
	if active := p.Env.Get("CONDA_PREFIX"); active != "" {
		prefixes = append(prefixes, active)
	}
	for _, prefix := range prefixes {
		records := filepath.Join(prefix, "conda-meta")
		p.Seen.Watch(records)
		if slices.ContainsFunc([]string{"cuda-version", "cudatoolkit", "cuda-cudart"}, func(name string) bool {
			return len(children(records, name+"-"+strconv.Itoa(major)+".*.json")) > 0
		}) {
			roots = append(roots, filepath.Join(prefix, "targets", TargetName()), prefix, filepath.Join(prefix, "Library"))
		}
	}
	return roots
}
