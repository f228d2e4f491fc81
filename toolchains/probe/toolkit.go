package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Toolkit describes the toolkit that an nvcc belongs to.
func (p *Prober) Toolkit(nvcc string) (toolchains.Toolkit, error) {
	nvcc = resolved(nvcc)
	return store.Remember(p.Store, []string{"toolkit", nvcc}, func(seen *store.Stamps) (toolchains.Toolkit, error) {
		seen.Watch(nvcc)
		toolkit, err := p.learnToolkit(p.behindWrapper(nvcc), seen)
		if err != nil {
			err = fmt.Errorf("%s is not a usable CUDA toolkit: %w", nvcc, err)
		}
		return toolkit, err
	})
}

// behindWrapper returns the nvcc that a script such as Debian's runs.
func (p *Prober) behindWrapper(nvcc string) string {
	if Exists(filepath.Dir(nvcc), "nvcc.profile") {
		return nvcc
	}
	printed, _ := p.output(compilerTimeout, "", nvcc, "-v", "where")
	if here := submatch(`#\$ _HERE_=([^\r\n]+)`, printed); here != "" {
		return resolved(filepath.Join(here, environ.Exe("nvcc")))
	}
	return nvcc
}

func (p *Prober) learnToolkit(nvcc string, seen *store.Stamps) (toolchains.Toolkit, error) {
	seen.Watch(nvcc)
	toolkit := layoutOf(nvcc, seen)
	if len(toolkit.Includes) == 0 {
		return toolkit, fmt.Errorf("there is no cuda_runtime.h under %s (conda: cuda-cudart-dev; pip: nvidia-cuda-runtime)", toolkit.Root)
	}
	type answer struct {
		text string
		err  error
	}
	answers := inParallel([]string{"--version", "--list-gpu-arch", "--help"}, func(option string) answer {
		text, err := p.output(compilerTimeout, "", nvcc, option)
		return answer{text, err}
	})
	if answers[0].err != nil {
		return toolkit, fmt.Errorf("--version failed: %w", answers[0].err)
	}
	var err error
	if toolkit.Version, err = toolchains.ParseVersion(submatch(`release [\d.]+, V(\d+\.\d+(?:\.\d+)?)`, answers[0].text)); err != nil {
		return toolkit, fmt.Errorf("--version names no release: %w", err)
	}
	toolkit.Archs = archsOf(answers[1].text, toolkit.Version)
	for _, match := range regexp.MustCompile(`(?m)^--.*\((-[fmW][\w-]+)\)`).FindAllStringSubmatch(answers[2].text, -1) {
		toolkit.GCCLikeOptions = append(toolkit.GCCLikeOptions, match[1])
	}
	for _, dir := range toolkit.Includes {
		config := filepath.Join(dir, "crt", "host_config.h")
		seen.Watch(config)
		if text, err := os.ReadFile(config); err == nil {
			toolkit.Limits = hostLimits(string(text))
			break
		}
	}
	return toolkit, nil
}

// archsOf reads --list-gpu-arch, which releases before 11.1 lack.
func archsOf(listing string, release toolchains.Version) []toolchains.Arch {
	var archs []toolchains.Arch
	for word := range strings.FieldsSeq(listing) {
		if arch, err := toolchains.ParseArch(word); err == nil && strings.HasPrefix(word, "compute_") {
			archs = append(archs, arch.Base())
		}
	}
	if len(archs) == 0 {
		return toolchains.ArchsOf(release)
	}
	return toolchains.SortArchs(archs)
}

// hostLimits reads the gates of crt/host_config.h.
func hostLimits(header string) toolchains.HostLimits {
	number := func(pattern string) int {
		n, _ := strconv.Atoi(submatch(pattern, header))
		return n
	}
	return toolchains.HostLimits{
		NewestGCC:   number(`#\s*if\s+\(?__GNUC__\s*>\s*(\d+)`),
		NewestClang: max(0, number(`#\s*if\s+\(?__clang_major__\s*>=\s*(\d+)`)-1),
		OldestMSVC:  number(`#\s*if\s+_MSC_VER\s*<\s*(\d+)`),
		NewestMSVC:  max(0, number(`#\s*if\s+_MSC_VER\s*<\s*\d+\s*\|\|\s*_MSC_VER\s*>=\s*(\d+)`)-1),
	}
}
