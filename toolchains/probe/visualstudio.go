package probe

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
	"nvshim/toolchains/textfile"
)

// installedMSVC returns the x64 compiler of every toolset: first those that are
// their install's default, and then the rest, each from newest to oldest.
func (p *Prober) installedMSVC() []toolchains.Host {
	var defaults, others []toolchains.Host
	for _, install := range p.visualStudios() {
		marker := filepath.Join(install, "VC", "Auxiliary", "Build", "Microsoft.VCToolsVersion.default.txt")
		p.Seen.Watch(marker)
		standard, _ := textfile.Read(marker, maxHeaderBytes)
		for _, toolset := range p.search(filepath.Join(install, "VC", "Tools", "MSVC"), "[0-9]*") {
			if host, found := p.x64Of(toolset); found && filepath.Base(toolset) == strings.TrimSpace(standard) {
				defaults = append(defaults, host)
			} else if found {
				others = append(others, host)
			}
		}
	}
	for _, hosts := range [][]toolchains.Host{defaults, others} {
		slices.SortStableFunc(hosts, func(a, b toolchains.Host) int { return b.Version.Compare(a.Version) })
	}
	return append(defaults, others...)
}

// visualStudios lists the folders of Visual Studio and the Build Tools.
func (p *Prober) visualStudios() []string {
	installs := slices.Concat([]string{p.Env.Get("VSINSTALLDIR")}, p.askVSWhere(), registeredVisualStudios())
	for _, programs := range p.programFolders() {
		for _, year := range p.search(filepath.Join(programs, "Microsoft Visual Studio"), "[0-9]*") {
			installs = append(installs, p.search(year, "*")...)
		}
	}
	var distinct []string
	for _, install := range installs {
		if filepath.IsAbs(install) && !slices.ContainsFunc(distinct, func(old string) bool { return SameFile(old, install) }) {
			distinct = append(distinct, filepath.Clean(install))
		}
	}
	return distinct
}

// programFolders returns Program Files (x86) and Program Files.
func (p *Prober) programFolders() [2]string {
	if SystemRoot != "" {
		return [2]string{filepath.Join(SystemRoot, "Program Files (x86)"), filepath.Join(SystemRoot, "Program Files")}
	}
	folders := [2]string{`C:\Program Files (x86)`, `C:\Program Files`}
	for i, variable := range []string{"ProgramFiles(x86)", "ProgramFiles"} {
		if dir := p.Env.Get(variable); dir != "" {
			folders[i] = dir
		}
	}
	return folders
}

func (p *Prober) askVSWhere() []string {
	vswhere := filepath.Join(p.programFolders()[0], "Microsoft Visual Studio", "Installer", "vswhere.exe")
	instances := filepath.Join(p.Env.Get("ProgramData"), "Microsoft", "VisualStudio", "Packages", "_Instances")
	if p.Seen.Watch(vswhere, instances); !environ.IsProgram(vswhere) {
		return nil
	}
	// The other sources make up for a vswhere that fails.
	installs, _ := store.Remember(p.Store, []string{"vswhere", vswhere}, func(seen *store.Stamps) ([]string, error) {
		seen.Watch(vswhere, instances)
		printed, err := p.output(compilerTimeout, "", vswhere, "-all", "-prerelease", "-products", "*", "-format", "json", "-utf8")
		var listed []struct{ InstallationPath string }
		if err == nil {
			err = json.NewDecoder(textfile.NewReader(strings.NewReader(printed))).Decode(&listed)
		}
		var paths []string
		for _, instance := range listed {
			paths = append(paths, instance.InstallationPath)
		}
		return paths, err
	})
	return installs
}
