package setup

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"nvshim/patches"
	"nvshim/shim/rules"
	"nvshim/toolchains"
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
