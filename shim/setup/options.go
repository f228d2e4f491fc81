package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
)

// The variables behind nvshim's options. A flag only sets its variable, so
// that the build's compilers and any nested nvshim see the same.
const (
	CUDAOption    = "NVSHIM_CUDA"
	HostOption    = "NVSHIM_HOST"
	GPUsOption    = "NVSHIM_GPUS"
	DriverOption  = "NVSHIM_DRIVER"
	ArchOption    = "NVSHIM_ARCH"
	CacheOption   = "NVSHIM_CACHE"
	SkipOption    = "NVSHIM_SKIP"
	PatchesOption = "NVSHIM_PATCHES"
	InstallOption = "NVSHIM_INSTALL"
)

// Choices lists the values of each option that has only a few. The first is the default.
func Choices(variable string) []string {
	switch variable {
	case ArchOption:
		return []string{"keep", "native"}
	case CacheOption:
		return []string{"auto", "ccache", "sccache", "off"}
	case InstallOption:
		return []string{"0", "1", "false", "true", "no", "yes", "off", "on"}
	}
	return nil
}

// planOptions are the options that decide what a compile produces.
var planOptions = []string{CUDAOption, HostOption, GPUsOption, DriverOption, ArchOption, SkipOption, PatchesOption}

// Request is everything that a set-up is chosen from, apart from the machine.
type Request struct {
	// Env holds only the variables that matter, so it has no secrets.
	Env    environ.Env
	Python string
	// Archs are the architectures that the command names.
	Archs []toolchains.Arch
}

// NewRequest describes a build's command, which may be empty. env must be free
// of any earlier set-up: see Undo.
func NewRequest(env environ.Env, command []string) Request {
	request := Request{Python: probe.PythonOf(env, command), Archs: archsIn(command)}
	request.Env = env.Only(slices.Concat(planOptions, []string{"VIRTUAL_ENV"}, archVariables, probe.RootVariables, probe.NVCCVariables,
		probe.HostVariables, probe.GPUVariables, probe.LibraryVariables, probe.SystemVariables)...)
	if mentions := mentionsIn(command); len(mentions) > 0 {
		request.Env = request.Env.With(probe.NVCCVariables[0], mentions[0].nvcc)
	}
	return request
}

// Anchor makes the paths in env's options absolute, since a build changes folder.
func Anchor(env environ.Env) environ.Env {
	for _, name := range []string{CUDAOption, HostOption, PatchesOption} {
		value := env.Get(name)
		_, notVersion := toolchains.ParseVersion(value)
		isPath := name == PatchesOption || name == CUDAOption && notVersion != nil || filepath.Base(value) != value
		if value != "" && isPath && !filepath.IsAbs(value) {
			absolute, _ := filepath.Abs(value)
			env = env.With(name, absolute)
		}
	}
	return env
}

func badOption(variable string, err error) error {
	flag := "--" + strings.ToLower(strings.TrimPrefix(variable, "NVSHIM_"))
	return &toolchains.Problem{Cause: fmt.Sprintf("%s (%s): %v", flag, variable, err), BadInput: true}
}

// Choose returns an option's value, which must be one of its Choices.
func Choose(env environ.Env, variable string) (string, error) {
	choices, value := Choices(variable), strings.TrimSpace(env.Get(variable))
	if value == "" {
		return choices[0], nil
	}
	if !slices.Contains(choices, value) {
		return "", badOption(variable, fmt.Errorf("%q is not one of %s", value, strings.Join(choices, ", ")))
	}
	return value, nil
}
