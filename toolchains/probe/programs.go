package probe

import (
	"bytes"
	"debug/buildinfo"
	"io"
	"os"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// IsNvshim reports whether path is this program or any other build of it.
func IsNvshim(path string) bool {
	if self, err := os.Executable(); err == nil && SameFile(self, path) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// Looking for build information in a program that has none takes a millisecond.
	start := make([]byte, 4096)
	if _, err := io.ReadFull(file, start); err != nil || !bytes.Contains(start, []byte("Go\x00\x00")) && !bytes.Contains(start, []byte("Go build ID")) {
		return false
	}
	info, err := buildinfo.Read(file)
	return err == nil && strings.TrimSuffix(info.Path, ".test") == mainPackage
}

// IsReal reports whether path is not nvshim.
func IsReal(path string) bool { return !IsNvshim(path) }

// IsCacheLink reports whether path is ccache or the like under a compiler's name.
func IsCacheLink(path string) bool {
	return IsLauncher(resolved(path))
}

// IsLauncher reports whether a program runs the compiler that follows it.
func IsLauncher(program string) bool {
	switch environ.ProgramName(program) {
	case "ccache", "sccache", "distcc", "icecc":
		return true
	}
	return false
}

// IsCompiler reports whether path is neither nvshim nor a link to a cache.
func IsCompiler(path string) bool { return !IsCacheLink(path) && IsReal(path) }

// CompilerIn returns the compiler in a command such as "ccache g++ -m64", and its index.
func CompilerIn(words []string) (string, int) {
	i := slices.IndexFunc(words, func(word string) bool { return !IsLauncher(word) })
	if i < 0 {
		return "", -1
	}
	return words[i], i
}

// VersionOf returns the first version that a program's --version prints, or zero.
func (p *Prober) VersionOf(program string) toolchains.Version {
	version, _ := store.Remember(p.Store, []string{"version", program}, func(seen *store.Stamps) (toolchains.Version, error) {
		seen.Watch(program)
		printed, _ := p.output(compilerTimeout, "", program, "--version")
		return toolchains.ParseVersion(submatch(`(\d+\.\d+\.\d+)`, printed))
	})
	return version
}
