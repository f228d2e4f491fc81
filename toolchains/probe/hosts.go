package probe

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

// HostVariables name nvcc's host compiler.
var HostVariables = []string{"CUDAHOSTCXX", "NVCC_CCBIN"}

// Hosts returns every host compiler: first the one that nvcc would use, then the
// others that the user named, then the system's gcc and clang from newest to
// oldest. Those of other conda environments come last, since they bring their own C library.
func (p *Prober) Hosts() []toolchains.Host {
	if environ.Windows {
		return p.MSVCHosts()
	}
	var leads []lead
	named := func(variable string) {
		if program, _ := CompilerIn(environ.Words(p.Env.Get(variable))); program != "" {
			leads = append(leads, lead{program, variable})
		}
	}
	for _, variable := range HostVariables {
		named(variable)
	}
	leads = append(leads, lead{"gcc", "PATH"}, lead{"g++", "PATH"})
	named("CXX")
	chosenByUser := len(leads)
	system, conda := p.compilerLeads()
	leads = slices.Concat(leads, system, conda)

	found := inParallel(leads, func(l lead) toolchains.Host {
		host, err := p.Host(l.path)
		if err != nil {
			return toolchains.Host{}
		}
		host.Source = l.source
		return host
	})
	for _, group := range [][]toolchains.Host{found[chosenByUser:][:len(system)], found[chosenByUser+len(system):]} {
		slices.SortStableFunc(group, func(a, b toolchains.Host) int {
			return cmp.Or(strings.Compare(string(b.Family), string(a.Family)), b.Version.Major-a.Version.Major)
		})
	}
	var hosts []toolchains.Host
	for _, host := range found {
		if host.Family != "" && !slices.ContainsFunc(hosts, func(old toolchains.Host) bool { return SameFile(old.CXX, host.CXX) }) {
			p.Seen.Watch(host.CXX)
			hosts = append(hosts, host)
		}
	}
	return hosts
}

func (p *Prober) compilerLeads() (system, conda []lead) {
	var leads []lead
	var dirsDone, programsDone []string
	visit := func(dir, source string, list func(dir, glob string) []string) {
		if !filepath.IsAbs(dir) || slices.Contains(dirsDone, resolved(dir)) {
			return
		}
		dirsDone = append(dirsDone, resolved(dir))
		p.Seen.Watch(dir)
		paths := list(dir, "*g++*")
		// The shortest name of a compiler is the one that people know it by.
		slices.SortStableFunc(paths, func(a, b string) int { return len(a) - len(b) })
		for _, path := range paths {
			driver, ok := ParseDriver(environ.ProgramName(path))
			if ok && driver.isNative() && !IsCacheLink(path) && !slices.Contains(programsDone, resolved(path)) {
				programsDone = append(programsDone, resolved(path))
				leads = append(leads, lead{path, source})
			}
		}
	}
	for _, dir := range p.Env.List("PATH") {
		visit(dir, "PATH", children)
	}
	for _, dir := range p.usualCompilerDirs() {
		visit(dir, toolchains.Searched, p.search)
	}
	count := len(leads)
	for _, prefix := range p.Prefixes() {
		visit(filepath.Join(prefix, "bin"), toolchains.Searched, p.search)
	}
	return leads[:count], leads[count:]
}
