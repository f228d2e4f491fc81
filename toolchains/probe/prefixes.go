package probe

import (
	"os"
	"path/filepath"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// InstalledMarker is the last file that an install writes. It holds the toolchain's root.
const InstalledMarker = "complete"

// InstallsDir returns the folder for the toolchains that nvshim installs.
func InstallsDir(s store.Store) (string, error) {
	plain, err := s.ForCompilers()
	return plain.Path("toolchains"), err
}

// InstalledRoot returns the root of the toolchain in dir, if its install is
// complete and has not been moved since.
func InstalledRoot(dir string) (string, bool) {
	root, err := os.ReadFile(filepath.Join(dir, InstalledMarker))
	if below, relErr := filepath.Rel(dir, string(root)); err != nil || relErr != nil || !filepath.IsLocal(below) {
		return "", false
	}
	return string(root), true
}

func (p *Prober) installedRoots() []string {
	parent, err := InstallsDir(p.Store)
	if err != nil {
		return nil
	}
	var roots []string
	for _, dir := range p.search(parent, "*[0-9]") {
		p.Seen.Watch(filepath.Join(dir, InstalledMarker))
		if root, complete := InstalledRoot(dir); complete {
			roots = append(roots, root)
		}
	}
	return roots
}

// Prefixes lists the conda environments, the active one first, and the
// toolchains that nvshim has installed.
func (p *Prober) Prefixes() []string {
	var prefixes []string
	if active := p.Env.Get("CONDA_PREFIX"); active != "" {
		prefixes = append(prefixes, active)
	}
	prefixes = append(prefixes, p.installedRoots()...)
	home := p.Env.Get("HOME")
	if environ.Windows {
		home = p.Env.Get("USERPROFILE")
	}
	if home == "" {
		return prefixes
	}
	list := filepath.Join(home, ".conda", "environments.txt")
	p.Seen.Watch(list)
	text, _ := os.ReadFile(list)
	for line := range strings.Lines(string(text)) {
		// nvshim's own installs count only once they are complete.
		if prefix := strings.TrimSpace(line); filepath.IsAbs(prefix) && trusted(prefix) && !strings.HasPrefix(prefix, string(p.Store)) {
			prefixes = append(prefixes, prefix)
		}
	}
	return prefixes
}
