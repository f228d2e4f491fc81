package toolchains

import (
	"errors"
	"fmt"
)

// Family is a kind of host compiler.
type Family string

// The host compilers that nvcc drives.
const (
	GCC   Family = "gcc"
	Clang Family = "clang"
	MSVC  Family = "msvc"
)

// Host is one host compiler.
type Host struct {
	Family  Family  `json:"family"`
	Version Version `json:"version"` // for MSVC, the toolset's: 14.39
	CXX     string  `json:"cxx"`
	CC      string  `json:"cc"`
	Glibc   Version `json:"glibc,omitzero"`
	// Libstdcxx is the gcc release whose C++ library the compiler uses.
	Libstdcxx int    `json:"libstdcxx,omitempty"`
	Machine   string `json:"machine,omitempty"` // what it compiles for, as GOARCH spells it
	Source    string `json:"source"`            // where it was found, such as "PATH"

	// RunsOn is the machine that cl itself is a program for.
	RunsOn string `json:"runs_on,omitempty"`
	// OldestCUDA is the release that MSVC's C++ library demands.
	OldestCUDA Version `json:"oldest_cuda,omitzero"`
}

func (h Host) String() string { return fmt.Sprintf("%s %s", h.Family, h.Version.Release()) }

// ErrNoSuchCompiler is the error for a host compiler that is not installed.
var ErrNoSuchCompiler = errors.New("no such program")

// ErrOtherCompiler is the error for a working compiler that nvshim knows nothing about.
var ErrOtherCompiler = errors.New("nvshim leaves it alone")
