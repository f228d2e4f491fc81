// Package caching puts ccache or sccache behind nvshim, where it sees the
// command line as rewritten, in a form that it caches correctly.
package caching

import (
	"fmt"
	"os"
	"slices"

	"nvshim/shim/args"
	"nvshim/shim/headers"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// ID names caching among a build's changes.
const ID = "cache"

// The caches that nvshim can use.
const (
	Ccache  = "ccache"
	Sccache = "sccache"
)

// Tool is an installed cache. The zero value is none.
type Tool struct{ Name, Path string }

// Find returns the cache that env asks for.
func Find(env environ.Env) (Tool, error) {
	choice, err := setup.Choose(env, setup.CacheOption)
	if err != nil || choice == "off" {
		return Tool{}, err
	}
	for _, name := range []string{Ccache, Sccache} {
		if choice != "auto" && choice != name {
			continue
		}
		if path, found := env.Find(name, environ.Any); found {
			return Tool{name, path}, nil
		}
	}
	if choice != "auto" {
		return Tool{}, &toolchains.Problem{
			Cause: fmt.Sprintf("--cache asks for %s, which is not on PATH", choice), Cure: "Install it, or use --cache auto.", BadInput: true,
		}
	}
	return Tool{}, nil
}

// SoundSccache is the first sccache that hashes each of nvcc's passes. Older
// ones hash only one, and miss an edit to code that the others read.
var SoundSccache = toolchains.Version{Minor: 9, Patch: 1}

// IsStaleForNVCC reports whether the tool could serve nvcc's output of an earlier source.
func (t Tool) IsStaleForNVCC(prober *probe.Prober) bool {
	return t.Name == Sccache && prober.VersionOf(t.Path).Less(SoundSccache)
}

// InFront returns the name of the cache that started this process, or "".
func InFront() string {
	if parent := launch.ProcessName(os.Getppid()); parent == Ccache || parent == Sccache {
		return parent
	}
	return ""
}

// Caches reports whether the tool can hold what a plan makes.
func (t Tool) Caches(plan rules.Plan) bool {
	line := plan.Line
	if t.Name == "" || len(line.Values(args.Input)) != 1 || len(line.Sources()) != 1 || line.Sources()[0] == "-" {
		return false
	}
	if line.Has("-cuda", "-fsyntax-only") {
		return false
	}
	// A cache could take another of two phases than nvcc does.
	if len(line.Values("-ptx", "-cubin", "-fatbin", "-dc", "-dw")) > 1 {
		return false
	}
	return slices.Contains([]args.Phase{args.PTX, args.Cubin, args.Fatbin, args.Object}, plan.Phase) && !usesOtherFiles(plan)
}

// ReachOf returns what a plan's compile could read.
func ReachOf(plan rules.Plan, build *rules.Build, prober *probe.Prober, env environ.Env) headers.Reach {
	fixed := append([]string{build.View.Include(), build.View.CCCL()}, prober.SystemIncludes(plan.Host)...)
	return headers.SearchOf(plan.Dialect, plan.Line, handedToHost(plan), env, fixed).Reach()
}
