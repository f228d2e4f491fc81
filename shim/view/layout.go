// Package view makes the folder that callers take for the toolkit: a patched
// copy of its headers, links to the rest, and nvshim in nvcc's place.
package view

import (
	"path/filepath"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// ParentName is the store's folder of views.
const ParentName = "views"

// Dir is a view's folder.
type Dir string

// Containing returns the view that path lies in, going by its name alone.
func Containing(path string) (Dir, bool) {
	const marker = "/" + ParentName + "/"
	slashed := filepath.ToSlash(path)
	at := strings.LastIndex(slashed, marker)
	if at < 0 {
		return "", false
	}
	name, _, _ := strings.Cut(slashed[at+len(marker):], "/")
	key, _, _ := strings.Cut(name, "-cuda")
	return Dir(path[:at+len(marker)+len(name)]), key != name && len(key) == 16
}

// Path joins names below the view.
func (d Dir) Path(names ...string) string {
	return filepath.Join(append([]string{string(d)}, names...)...)
}

// Name identifies the plan that the view was made for.
func (d Dir) Name() string { return filepath.Base(string(d)) }

// Include is the folder of patched headers.
func (d Dir) Include() string { return d.Path("include") }

// CCCL is where CUDA 13 and later keep thrust, cub and libcu++.
func (d Dir) CCCL() string { return d.Path("include", "cccl") }

// Lib is the folder of links to the libraries.
func (d Dir) Lib() string {
	if environ.Windows {
		return d.Path("lib", "x64")
	}
	return d.Path("lib64")
}

// Stubs holds the libraries that stand in for the driver's at link time.
func (d Dir) Stubs() string { return filepath.Join(d.Lib(), "stubs") }

// Bin is the folder that goes on PATH for nvcc and its tools.
func (d Dir) Bin() string { return d.Path("bin") }

// NVCC is the nvcc stand-in.
func (d Dir) NVCC() string { return d.Path("bin", environ.Exe("nvcc")) }

// Tool is one of the real tools. The real nvcc, run from here, reads the view's profile.
func (d Dir) Tool(name string) string { return d.Path(probe.ViewCompilerDir, environ.Exe(name)) }

// HostBin holds the host compiler's stand-ins. They are not in Bin, because nvcc would call them.
// On Windows it lies as deep as cl's folder, from which callers climb to vcvars64.bat.
func (d Dir) HostBin() string {
	if environ.Windows {
		return d.Path(`host\VC\Tools\MSVC\chosen\bin\Hostx64\x64`)
	}
	return d.Path("host")
}

// StandIn is a host compiler's stand-in, given its name below HostBin.
func (d Dir) StandIn(name string) string { return filepath.Join(d.HostBin(), environ.Exe(name)) }

// HostLink leads to the real host compiler's folder, in a view that needs it.
func (d Dir) HostLink() string { return d.Path("host-folder") }

// ForcedInclude is a header that includes header in C++ and does nothing in C.
func (d Dir) ForcedInclude(header string) string {
	return d.Path("forced", strings.NewReplacer("/", "_", `\`, "_", ":", "_").Replace(header)+".h")
}

// GPUsHeader makes a program that asks for the GPUs find those in a macro.
func (d Dir) GPUsHeader() string { return d.Path("forced", "gpus.cuh") }

// Package is the patched copy of a Python package's headers.
func (d Dir) Package(variable string) string { return d.Path("packages", variable) }

// Record is the file that tells the stand-ins what the view was made for.
func (d Dir) Record() string { return d.Path("record") }

// SetuptoolsConfig makes setuptools compile an extension whatever its date.
func (d Dir) SetuptoolsConfig() string { return d.Path("setuptools.cfg") }

// NameFile holds the view's name, for a cache to hash.
func (d Dir) NameFile() string { return d.Path("name") }

func (d Dir) seal() string { return d.Path("seal") }
