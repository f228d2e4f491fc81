package setup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"nvshim/patches"
	"nvshim/shim/rules"
	"nvshim/toolchains"
	"nvshim/toolchains/lists"
	"nvshim/toolchains/probe"
	"nvshim/toolchains/store"
)

// Survey is what the machine offers a request.
type Survey struct {
	Toolkits []toolchains.Toolkit `json:"toolkits"`
	Hosts    []toolchains.Host    `json:"hosts"`
	probe.Devices
	Python toolchains.Python `json:"python,omitzero"`
	Target toolchains.Target `json:"target"`
	// Warnings are about what could not be probed.
	Warnings []toolchains.Change `json:"warnings,omitempty"`

	Catalogue patches.Catalogue `json:"-"` // less what is skipped

	request Request
	prober  *probe.Prober
	skip    []string
	native  bool
}

// NewSurvey checks a request's options and probes the machine.
func NewSurvey(s store.Store, request Request) (*Survey, error) {
	env := request.Env
	survey := &Survey{request: request, prober: &probe.Prober{Store: s, Env: env}}
	if err := survey.readOptions(); err != nil {
		return nil, err
	}
	var hosts sync.WaitGroup
	hostProber := &probe.Prober{Store: s, Env: env}
	hosts.Go(func() { survey.Hosts = hostProber.Hosts() })
	survey.probeCUDA()
	hosts.Wait()
	survey.prober.Seen = append(survey.prober.Seen, hostProber.Seen...)
	return survey, nil
}

func (s *Survey) warn(id string, format string, values ...any) {
	s.Warnings = append(s.Warnings, toolchains.Change{ID: id, Text: fmt.Sprintf(format, values...), Warning: true})
}

func (s *Survey) readOptions() (err error) {
	env := s.request.Env
	if s.Target.GPUs, err = toolchains.ParseGPUs(env.Get(GPUsOption)); err != nil {
		return badOption(GPUsOption, fmt.Errorf("%w\nList yours with: nvidia-smi --query-gpu=compute_cap --format=csv", err))
	}
	if driver := strings.TrimSpace(env.Get(DriverOption)); driver != "" {
		if s.Target.Driver, err = toolchains.ParseVersion(driver); err == nil && (s.Target.Driver.Major < 9 || s.Target.Driver.Major > 99) {
			err = fmt.Errorf("%s is not a CUDA version; give the one that nvidia-smi shows as \"CUDA Version\"", driver)
		}
		if err != nil {
			return badOption(DriverOption, err)
		}
	}
	mode, err := Choose(env, ArchOption)
	if s.native = mode == "native"; err != nil {
		return err
	}
	if dir := env.Get(PatchesOption); dir != "" {
		files, _ := patches.UserFiles(dir)
		s.prober.Seen.Watch(append(files, dir)...)
	}
	if s.Catalogue, err = patches.Load(env.Get(PatchesOption)); err != nil {
		return err
	}
	s.skip = slices.Compact(slices.Sorted(slices.Values(toolchains.SplitList(env.Get(SkipOption)))))
	for _, id := range s.skip {
		if s.Catalogue.Find(id) == nil && !slices.Contains(rules.SpeedIDs, id) {
			return badOption(SkipOption, fmt.Errorf("no repair is called %q; `nvshim patches list` shows them", id))
		}
	}
	s.Catalogue = s.Catalogue.Without(s.skip)
	return nil
}

func (s *Survey) probeCUDA() {
	var err error
	if s.request.Python != "" {
		if s.Python, err = s.prober.Python(s.request.Python); err != nil {
			s.warn("torch-cuda-mismatch", "%v", err)
		}
	}
	var broken []error
	s.Toolkits, broken = s.prober.Toolkits(s.Python)
	if len(s.Toolkits) == 0 && s.request.Python == "" {
		// NVIDIA's wheels also serve a build that has nothing to do with Python.
		if python, err := s.prober.Python(probe.DefaultPython(s.request.Env)); err == nil {
			s.Toolkits, broken = s.prober.Toolkits(python)
		}
	}
	for _, err := range broken {
		s.warn("toolkit-not-found", "%v", err)
	}
	// A build for other GPUs is not bound by this machine's driver either.
	if strings.TrimSpace(s.request.Env.Get(GPUsOption)) != "" {
		return
	}
	if s.Devices, err = s.prober.Devices(s.Toolkits); err != nil {
		s.warn("arch-missing", "no GPU is known, because %v; name the target with --gpus", err)
	}
	if s.Target.GPUs = s.Archs(); s.Target.Driver.IsZero() {
		s.Target.Driver = s.Driver
	}
}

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
	hosts := s.Hosts
	if name := s.request.Env.Get(HostOption); name != "" {
		host, err := s.prober.Host(name)
		if err != nil {
			return toolchains.Choice{}, badOption(HostOption, fmt.Errorf("%w\n`nvshim toolchains list` shows the compilers that are here", err))
		}
		s.prober.Seen.Watch(host.CXX)
		hosts = []toolchains.Host{host}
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
