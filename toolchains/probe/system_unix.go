//go:build unix

package probe

import (
	"os"
	"path/filepath"
	"syscall"

	"nvshim/toolchains/environ"
)

// trusted reports whether only this user and root can have made path.
func trusted(path string) bool {
	for _, part := range []string{resolved(path), filepath.Dir(path)} {
		info, err := os.Stat(part)
		if err != nil {
			return false
		}
		stat, ok := info.Sys().(*syscall.Stat_t)
		if !ok || stat.Uid != 0 && int(stat.Uid) != os.Geteuid() || info.Mode()&0o002 != 0 {
			return false
		}
	}
	return true
}

// usualToolkitRoots lists where installers put toolkits, the default one first.
func (p *Prober) usualToolkitRoots() []string {
	var roots []string
	for _, dir := range []string{SystemRoot + "/usr/local", SystemRoot + "/opt", SystemRoot + "/opt/nvidia", p.Env.Get("HOME")} {
		roots = append(roots, p.search(dir, "cuda*")...)
	}
	return append(roots, p.search(SystemRoot+"/usr/lib", "nvidia-cuda-toolkit")...)
}

// usualCompilerDirs lists where distributions put compilers that are not on PATH.
func (p *Prober) usualCompilerDirs() []string {
	dirs := []string{SystemRoot + "/usr/bin", SystemRoot + "/usr/local/bin"}
	for _, toolset := range p.search(SystemRoot+"/opt/rh", "*toolset-*") {
		dirs = append(dirs, filepath.Join(toolset, "root/usr/bin"))
	}
	return dirs
}

// driverFiles change when a GPU or its driver does.
var driverFiles = []string{"/dev/nvidiactl", "/dev/nvidia0", "/dev/dxg"}

var usualSMIPaths = []string{"/usr/lib/wsl/lib/nvidia-smi", "/usr/local/nvidia/bin/nvidia-smi"}

// SystemVariables are the rest of what probing, and the tools that it runs, read.
var SystemVariables = []string{
	"PATH", "HOME", "CC", "CXX", "CONDA_PREFIX", "LD_LIBRARY_PATH", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE",
	"PYENV_ROOT", "PYENV_VERSION", "SLURM_JOB_ID",
}

func registeredVisualStudios() []string { return nil }

func registeredSDK() string { return "" }

func runVCVars(string, []string) (before environ.Env, printed string) { return nil, "" }
