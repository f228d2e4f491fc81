package probe

import "path/filepath"

// The folders that are searched on Windows are the user's or an administrator's.
func trusted(string) bool { return true }

func (p *Prober) usualToolkitRoots() []string {
	return p.search(filepath.Join(p.Env.Get("ProgramFiles"), "NVIDIA GPU Computing Toolkit", "CUDA"), "v*")
}

func (p *Prober) usualCompilerDirs() []string { return nil }

var driverFiles = []string{`C:\Windows\System32\nvcuda.dll`}

var usualSMIPaths = []string{`C:\Windows\System32\nvidia-smi.exe`}

// SystemVariables are the rest of what probing, and the tools that it runs, read.
var SystemVariables = []string{
	"PATH", "USERPROFILE", "CC", "CXX", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE",
	"SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ComSpec",
}
