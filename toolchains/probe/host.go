package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Host describes the compiler that name stands for, as -ccbin would take it: a
// program on PATH, a path, or a folder that holds gcc.
func (p *Prober) Host(name string) (toolchains.Host, error) {
	if environ.Windows {
		return p.MSVCHost(name)
	}
	path, err := p.findCompiler(name, "gcc")
	if err != nil {
		return toolchains.Host{}, err
	}
	host, err := p.identify(path)
	if err != nil {
		return host, err
	}
	host.CXX, host.CC = path, path
	driver, ok := ParseDriver(environ.ProgramName(path))
	if !ok {
		return host, nil
	}
	for _, partner := range driver.partners(host.Version.Major) {
		partner = filepath.Join(filepath.Dir(path), environ.Exe(partner))
		if !environ.IsProgram(partner) || !IsCompiler(partner) {
			continue
		}
		if other, err := p.identify(partner); err == nil && other.Family == host.Family && other.Version == host.Version {
			if driver.IsCXX {
				host.CC = partner
			} else {
				host.CXX = partner
			}
			break
		}
	}
	return host, nil
}

// findCompiler resolves a -ccbin value. usual is the compiler's name in a folder.
func (p *Prober) findCompiler(name, usual string) (string, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Clean(name) + string(filepath.Separator) + usual
	}
	path, found := p.Env.Find(name, IsCompiler)
	if !found && filepath.Base(name) != name && environ.IsProgram(path) {
		// A link to ccache or to nvshim stands for the next compiler of its name.
		path, found = p.Env.Find(filepath.Base(name), IsCompiler)
	}
	if !found {
		return "", fmt.Errorf("%s: %w", name, toolchains.ErrNoSuchCompiler)
	}
	return path, nil
}

// identify asks a compiler's preprocessor, since names and banners mislead.
func (p *Prober) identify(path string) (toolchains.Host, error) {
	return store.Remember(p.Store, []string{"host", path}, func(seen *store.Stamps) (toolchains.Host, error) {
		seen.Watch(path)
		printed, err := p.output(compilerTimeout, "#include <cstddef>\n#include <climits>\n", path, "-x", "c++", "-E", "-dM", "-H", "-")
		if err != nil {
			return toolchains.Host{}, fmt.Errorf("%s cannot compile C++: %w", path, err)
		}
		macros := map[string]int{}
		for line := range strings.Lines(printed) {
			if words := strings.Fields(line); len(words) == 3 && words[0] == "#define" {
				macros[words[1]], _ = strconv.Atoi(words[2])
			} else if _, header, _ := strings.Cut(strings.TrimSpace(line), ". "); strings.HasSuffix(header, "/features.h") || strings.HasSuffix(header, "/c++config.h") {
				seen.Watch(header) // the C and C++ libraries are upgraded apart from the driver
			}
		}
		host := hostFrom(macros)
		if host.Family == "" {
			return host, fmt.Errorf("%s is neither gcc nor clang: %w", path, toolchains.ErrOtherCompiler)
		}
		return host, nil
	})
}

func hostFrom(macros map[string]int) toolchains.Host {
	host := toolchains.Host{Glibc: toolchains.V(macros["__GLIBC__"], macros["__GLIBC_MINOR__"]), Libstdcxx: macros["_GLIBCXX_RELEASE"]}
	switch {
	case macros["__NVCOMPILER"]+macros["__INTEL_COMPILER"]+macros["__INTEL_LLVM_COMPILER"] > 0:
	case macros["__clang_major__"] > 0:
		host.Family, host.Version = toolchains.Clang, toolchains.Version{Major: macros["__clang_major__"], Minor: macros["__clang_minor__"], Patch: macros["__clang_patchlevel__"]}
	case macros["__GNUC__"] > 0:
		host.Family, host.Version = toolchains.GCC, toolchains.Version{Major: macros["__GNUC__"], Minor: macros["__GNUC_MINOR__"], Patch: macros["__GNUC_PATCHLEVEL__"]}
	}
	for macro, machine := range map[string]string{"__x86_64__": "amd64", "__aarch64__": "arm64", "__i386__": "386"} {
		if macros[macro] > 0 {
			host.Machine = machine
		}
	}
	return host
}
