package setup

import (
	"errors"
	"fmt"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/lists"
)

// Needs returns what the request asks of a toolkit.
func (s *Survey) Needs() toolchains.Needs {
	needs := toolchains.Needs{Target: s.Target, TorchCUDA: s.Python.TorchCUDA, Skip: s.skip}
	if !s.native || len(s.Target.GPUs) == 0 {
		needs.Archs = slices.Clone(s.request.Archs)
		for _, variable := range archVariables {
			needs.Archs = append(needs.Archs, archsInList(s.request.Env.Get(variable))...)
		}
		needs.Archs = toolchains.SortArchs(needs.Archs)
	}
	return needs
}

// Choose makes the joint choice, within what --cuda and --host allow.
func (s *Survey) Choose() (toolchains.Choice, error) {
	toolkits, err := s.allowedToolkits()
	if err != nil {
		return toolchains.Choice{}, err
	}
	hosts, err := s.allowedHosts()
	if err != nil {
		return toolchains.Choice{}, err
	}
	choice, err := toolchains.Select(toolkits, hosts, s.Needs())
	if problem, ok := errors.AsType[*toolchains.Problem](err); ok && problem.ID == "toolkit-not-found" {
		for _, warning := range s.Warnings {
			if warning.ID == problem.ID {
				problem.Cause += "\n" + warning.Text
			}
		}
	}
	return choice, err
}

// chooseDespite makes the choice for a build that has no fitting host compiler,
// as fault says. It may need none, as with NVRTC, or name or force one itself.
func (s *Survey) chooseDespite(fault *toolchains.Problem) (toolchains.Choice, error) {
	toolkits, err := s.allowedToolkits()
	if err != nil {
		return toolchains.Choice{}, err
	}
	choice := toolchains.SelectToolkit(toolkits, s.Needs())
	if environ.Windows {
		choice.Host.Family = toolchains.MSVC
	} else if hosts, _ := s.allowedHosts(); len(hosts) > 0 {
		choice.Host = hosts[0]
	}
	choice.Faults = append(choice.Faults, *fault)
	return choice, nil
}

func (s *Survey) allowedHosts() ([]toolchains.Host, error) {
	name := s.request.Env.Get(HostOption)
	if name == "" {
		return s.Hosts, nil
	}
	host, err := s.prober.Host(name)
	if err != nil {
		return nil, badOption(HostOption, fmt.Errorf("%w\n`nvshim toolchains list` shows the compilers that are here", err))
	}
	s.prober.Seen.Watch(host.CXX)
	return []toolchains.Host{host}, nil
}

func (s *Survey) allowedToolkits() ([]toolchains.Toolkit, error) {
	wanted := s.request.Env.Get(CUDAOption)
	if wanted == "" {
		return s.Toolkits, nil
	}
	if release, err := toolchains.ParseVersion(wanted); err == nil {
		matching := lists.Where(s.Toolkits, func(t toolchains.Toolkit) bool { return toolchains.Range(wanted).Contains(t.Version) })
		if len(matching) == 0 {
			return nil, &toolchains.Problem{
				ID:    "toolkit-not-found",
				Cause: fmt.Sprintf("--cuda asks for CUDA %s, which is not among the toolkits that `nvshim toolchains list` finds", wanted),
				Cure:  "Name its folder with --cuda FOLDER, or install it: " + toolchains.InstallCUDA(release),
			}
		}
		return matching, nil
	}
	toolkit, err := s.ToolkitOf(wanted)
	if err != nil {
		return nil, badOption(CUDAOption, fmt.Errorf("%w\n`nvshim toolchains list` shows the toolkits that are here", err))
	}
	return []toolchains.Toolkit{toolkit}, nil
}

// ToolkitOf describes the toolkit of an nvcc, or of a folder that holds one.
func (s *Survey) ToolkitOf(path string) (toolchains.Toolkit, error) {
	nvcc, found := s.prober.NVCCAt(path)
	if !found {
		return toolchains.Toolkit{}, fmt.Errorf("%s is neither a version nor a folder with bin/nvcc", path)
	}
	return s.prober.Toolkit(nvcc)
}
