package patches

import (
	"cmp"

	"nvshim/toolchains"
)

// Facts describes a compile, as far as it is known.
type Facts struct {
	CUDA  toolchains.Version `toml:"cuda"`
	GCC   toolchains.Version `toml:"gcc"`
	Clang toolchains.Version `toml:"clang"`
	MSVC  toolchains.Version `toml:"msvc"`
	Glibc toolchains.Version `toml:"glibc"`
	Arch  toolchains.Version `toml:"arch"` // the oldest architecture compiled for
	OS    string             `toml:"os"`
	Tool  string             `toml:"tool"` // "nvcc" or "host"
}

// FactsOf describes compiles with a toolkit and a host compiler on system goos.
func FactsOf(toolkit toolchains.Toolkit, host toolchains.Host, goos string) Facts {
	facts := Facts{CUDA: toolkit.Version, Glibc: host.Glibc, OS: goos}
	switch host.Family {
	case toolchains.GCC:
		facts.GCC = host.Version
	case toolchains.Clang:
		facts.Clang = host.Version
	case toolchains.MSVC:
		facts.MSVC = host.Version
	}
	return facts
}

// Condition tests Facts. An empty field accepts anything.
type Condition struct {
	CUDA  toolchains.Range `toml:"cuda"`
	GCC   toolchains.Range `toml:"gcc"`
	Clang toolchains.Range `toml:"clang"`
	MSVC  toolchains.Range `toml:"msvc"`
	Glibc toolchains.Range `toml:"glibc"`
	Arch  toolchains.Range `toml:"arch"`
	OS    string           `toml:"os"`
	Tool  string           `toml:"tool"`
}

// Holds reports whether facts meet the condition.
func (c Condition) Holds(facts Facts) bool {
	return c.CUDA.Contains(facts.CUDA) && c.GCC.Contains(facts.GCC) && c.Clang.Contains(facts.Clang) &&
		c.MSVC.Contains(facts.MSVC) && c.Glibc.Contains(facts.Glibc) && c.Arch.Contains(facts.Arch) &&
		cmp.Or(c.OS, facts.OS) == facts.OS && cmp.Or(c.Tool, facts.Tool) == facts.Tool
}
