package probe

import (
	"debug/pe"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/msvc"
	"nvshim/toolchains/store"
	"nvshim/toolchains/textfile"
)

const maxHeaderBytes = 4 << 20

// MSVCHost describes the cl that name stands for: a program on PATH, a path, a
// folder that holds cl.exe, or a toolset's version such as 14.39.
func (p *Prober) MSVCHost(name string) (toolchains.Host, error) {
	if _, err := toolchains.ParseVersion(name); err == nil {
		for _, host := range p.installedMSVC() {
			if toolchains.Range(name).Contains(host.Version) {
				return host, nil
			}
		}
		return toolchains.Host{}, fmt.Errorf("MSVC %s: %w", name, toolchains.ErrNoSuchCompiler)
	}
	// MSBuild's quoting leaves a quote where the folder ends in a backslash.
	path, err := p.findCompiler(strings.Trim(name, `"`), "cl.exe")
	if err != nil {
		return toolchains.Host{}, err
	}
	return p.identifyCL(resolved(path))
}

// identifyCL does not run a cl that is in its usual place: outside its prompt,
// a cross compiler stops at a dialog about a missing DLL.
func (p *Prober) identifyCL(path string) (toolchains.Host, error) {
	p.Seen.Watch(path)
	return store.Remember(p.Store, []string{"cl", path}, func(seen *store.Stamps) (toolchains.Host, error) {
		seen.Watch(path)
		host := toolchains.Host{Family: toolchains.MSVC, CXX: path, CC: path}
		if c, usual := msvc.ParseCompiler(path); usual {
			header := filepath.Join(c.Toolset, "include", "yvals_core.h")
			seen.Watch(header)
			text, _ := textfile.Read(header, maxHeaderBytes)
			host.Version, host.Machine, host.RunsOn, host.OldestCUDA = c.Version, c.Target, c.RunsOn, msvc.OldestCUDA(text)
			return host, nil
		}
		banner, _ := p.output(compilerTimeout, "", path)
		var known bool
		if host.Version, host.Machine, known = msvc.ParseBanner(banner); !known {
			return toolchains.Host{}, fmt.Errorf("%s is not Microsoft's cl: %w", path, toolchains.ErrOtherCompiler)
		}
		host.RunsOn = programMachine(path)
		return host, nil
	})
}

func programMachine(path string) string {
	file, err := pe.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	return map[uint16]string{pe.IMAGE_FILE_MACHINE_AMD64: toolchains.X64, pe.IMAGE_FILE_MACHINE_I386: "386", pe.IMAGE_FILE_MACHINE_ARM64: "arm64"}[file.Machine]
}

// MSVCHosts returns the cl that nvcc would use and the others that the user
// named, each followed by its toolset's x64 one, and then all that are installed.
func (p *Prober) MSVCHosts() []toolchains.Host {
	var hosts []toolchains.Host
	add := func(host toolchains.Host, source string) {
		if host.Source = source; !slices.ContainsFunc(hosts, func(old toolchains.Host) bool { return strings.EqualFold(old.CXX, host.CXX) }) {
			hosts = append(hosts, host)
		}
	}
	for _, source := range slices.Concat(HostVariables, []string{"PATH", "CXX"}) {
		program := "cl.exe"
		if source != "PATH" {
			program = p.compilerNamedBy(source)
		}
		host, err := p.MSVCHost(program)
		if err != nil {
			continue
		}
		add(host, source)
		if c, usual := msvc.ParseCompiler(host.CXX); usual {
			if sibling, found := p.x64Of(c.Toolset); found {
				add(sibling, source)
			}
		}
	}
	for _, host := range p.installedMSVC() {
		add(host, toolchains.Searched)
	}
	return hosts
}

// compilerNamedBy allows for NVCC_CCBIN naming a folder with spaces.
func (p *Prober) compilerNamedBy(variable string) string {
	if value := p.Env.Get(variable); value == "" || Exists(value) {
		return value
	}
	program, _ := CompilerIn(environ.Words(p.Env.Get(variable)))
	return program
}

func (p *Prober) x64Of(toolset string) (toolchains.Host, bool) {
	path := filepath.Join(toolset, "bin", "Hostx64", "x64", "cl.exe")
	// An uninstalled toolset can leave some of its folders behind.
	if p.Seen.Watch(path); !Exists(path) || !Exists(toolset, "include") {
		return toolchains.Host{}, false
	}
	host, err := p.identifyCL(resolved(path))
	return host, err == nil
}
