package shim

import (
	"os"

	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// machine is the real rules.World.
type machine struct {
	store store.Store
	env   environ.Env
}

func (m machine) prober() *probe.Prober {
	return &probe.Prober{Store: m.store, Env: setup.Undo(m.env)}
}

func (machine) Exists(path ...string) bool { return probe.Exists(path...) }

func (machine) SameFile(a, b string) bool { return probe.SameFile(a, b) }

func (machine) LinkTarget(path string) string {
	target, _ := os.Readlink(path)
	return target
}

func (machine) HeadersRelease(dir string) (toolchains.Version, bool) {
	return probe.HeadersRelease(dir)
}

func (m machine) Host(name string) (toolchains.Host, error) { return m.prober().Host(name) }

func (m machine) DefaultHost() string {
	// Only some releases read this variable, so nvcc must be told.
	if m.env.Get("NVCC_CCBIN") != "" {
		return ""
	}
	path, _ := setup.WithoutViews(m.env, "PATH").Find("gcc", environ.Any)
	return path
}
