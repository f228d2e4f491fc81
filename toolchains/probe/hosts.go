package probe

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// HostVariables name nvcc's host compiler.
var HostVariables = []string{"CUDAHOSTCXX", "NVCC_CCBIN"}

// driverPairs pairs the names of C++ drivers with those of their C drivers.
var driverPairs = [][2]string{{"clang++", "clang"}, {"g++", "gcc"}, {"c++", "cc"}}

// Driver is a gcc-like compiler's name, taken apart: x86_64-linux-gnu- g++ -12.
type Driver struct {
	prefix, suffix string
	pair           [2]string
	IsCXX          bool
}

// ParseDriver recognises the name of a gcc-like compiler.
func ParseDriver(name string) (Driver, bool) {
	stem := strings.TrimSuffix(strings.TrimRight(name, "0123456789."), "-")
	for _, pair := range driverPairs {
		for i, tool := range pair {
			if prefix, ok := strings.CutSuffix(stem, tool); ok && (prefix == "" || strings.HasSuffix(prefix, "-")) {
				return Driver{prefix, name[len(stem):], pair, i == 0}, true
			}
		}
	}
	return Driver{}, false
}

// partners lists the names under which the other language's driver may stand.
func (d Driver) partners(major int) []string {
	tool := d.prefix + d.pair[0]
	if d.IsCXX {
		tool = d.prefix + d.pair[1]
	}
	return []string{tool + d.suffix, tool + "-" + strconv.Itoa(major)}
}

// ErrNoSuchCompiler is the error for a host compiler that is not installed.
var ErrNoSuchCompiler = errors.New("no such program")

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
		if !environ.IsProgram(partner) || !isCompiler(partner) {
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
	path, found := p.Env.Find(name, isCompiler)
	if !found && filepath.Base(name) != name && environ.IsProgram(path) {
		// A link to ccache or to nvshim stands for the next compiler of its name.
		path, found = p.Env.Find(filepath.Base(name), isCompiler)
	}
	if !found {
		return "", fmt.Errorf("%s: %w", name, ErrNoSuchCompiler)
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
			return host, fmt.Errorf("%s is neither gcc nor clang: %w", path, ErrOtherCompiler)
		}
		return host, nil
	})
}

// ErrOtherCompiler is the error for a working compiler that nvshim knows nothing about.
var ErrOtherCompiler = errors.New("nvshim leaves it alone")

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

// isNative tells this system's compilers from cross compilers, by name.
func (d Driver) isNative() bool {
	machine := "x86_64-"
	if TargetName() != "x86_64-linux" {
		machine = "aarch64-"
	}
	return d.prefix == "" || strings.HasPrefix(d.prefix, machine) && strings.HasSuffix(d.prefix, "-linux-gnu-")
}
