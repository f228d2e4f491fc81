package inspect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/lists"
)

// Answer says how much of some code runs on a GPU.
type Answer string

// The answers. Only Yes is success.
const (
	Yes    Answer = "yes"
	Partly Answer = "partly"
	No     Answer = "no"
)

// Verdict says whether code runs on one GPU, and why.
type Verdict struct {
	GPU    toolchains.Arch `json:"gpu"`
	Runs   Answer          `json:"runs"`
	Reason string          `json:"reason"`
	Cure   string          `json:"cure,omitempty"`
	// Gaps lists the modules that do not load or, if a kernel was sought, the kernels.
	Gaps []Gap `json:"gaps,omitempty"`
}

// Gap is a module or a kernel that a GPU cannot run.
type Gap struct {
	File   string `json:"file"`
	Module int    `json:"module"`           // its place in the file, from 1
	Kernel string `json:"kernel,omitempty"` // the kernel, or one in the module
	Reason string `json:"reason"`
}

// Relevant returns the files that a verdict rests on: those with the kernel that
// was sought, or else those that define something.
func (c *Contents) Relevant() []File {
	if c.Kernel != "" {
		return lists.Where(c.Files, func(file File) bool { return len(Kernels([]File{file})) > 0 })
	}
	files := lists.Where(c.Files, func(file File) bool {
		return slices.ContainsFunc(file.Modules, func(module Module) bool { return !module.Empty })
	})
	if len(files) == 0 {
		return c.Files
	}
	return files
}

// Unread counts the images that could not be searched whole for the kernel.
func (c *Contents) Unread() (count int) {
	for _, file := range c.Files {
		for _, module := range file.Modules {
			count += len(lists.Where(module.Images, func(image Image) bool { return image.Unread }))
		}
	}
	return count
}

// Judge gives a verdict on some of the files for each target GPU. The answer is
// Yes only if every module loads or, if a kernel was sought, every kernel of that
// name is in an image that loads.
func (c *Contents) Judge(files []File, target toolchains.Target) []Verdict {
	verdicts := make([]Verdict, 0, len(target.GPUs))
	for _, gpu := range target.GPUs {
		tally := tally{gpu: gpu, unit: "modules"}
		for _, file := range files {
			modules := load(file, gpu, target.Driver)
			if c.Kernel != "" {
				tally.unit, modules = "kernels", byKernel(modules)
			}
			tally.add(file.Path, modules)
		}
		verdicts = append(verdicts, tally.verdict())
	}
	return verdicts
}

// byKernel returns one result for each kernel that was found, with its name as
// the module's example. Libraries keep a kernel in one module per architecture,
// so any module that serves it will do.
func byKernel(modules []loaded) []loaded {
	best := map[string]loaded{}
	for _, module := range modules {
		for _, kernel := range Kernels([]File{{Modules: []Module{module.module}}}) {
			result := module
			result.module.Example = kernel.Name
			if result.loads && !slices.Contains(result.image.Kernels, kernel.Name) {
				result.choice = choice{lacksKernel: true, reason: fmt.Sprintf("the GPU loads %s, and the kernel is only in %s",
					module.image, strings.Join(kernel.Code, " "))}
				if module.image.Unread {
					result.reason = fmt.Sprintf("the GPU loads %s, which cannot be searched whole", module.image)
				}
			}
			if earlier, seen := best[kernel.Name]; !seen || !earlier.loads && (result.loads || !result.driver.IsZero()) {
				best[kernel.Name] = result
			}
		}
	}
	var kernels []loaded
	for _, name := range slices.Sorted(maps.Keys(best)) {
		kernels = append(kernels, best[name])
	}
	return kernels
}

// tally sums up the results for one GPU.
type tally struct {
	gpu        toolchains.Arch
	unit       string
	total      int
	served     []string // the reasons, without repeats
	gaps       []Gap
	driver     toolchains.Version // the driver that would close some of the gaps
	needsBuild bool               // some gap remains with any driver
	guarded    bool               // some kernel is absent from an image that loads
}

func (t *tally) add(path string, results []loaded) {
	t.total += len(results)
	for _, result := range results {
		if result.loads {
			if !slices.Contains(t.served, result.reason) {
				t.served = append(t.served, result.reason)
			}
			continue
		}
		t.gaps = append(t.gaps, Gap{path, result.number, result.module.Example, result.reason})
		t.needsBuild = t.needsBuild || result.driver.IsZero() && !result.lacksKernel
		t.guarded = t.guarded || result.lacksKernel
		if t.driver.Less(result.driver) {
			t.driver = result.driver
		}
	}
}

func (t *tally) verdict() Verdict {
	verdict := Verdict{GPU: t.gpu, Runs: No, Gaps: t.gaps, Cure: t.cure()}
	sameReason := !slices.ContainsFunc(t.gaps, func(gap Gap) bool { return gap.Reason != t.gaps[0].Reason })
	switch {
	case t.total == 0:
		verdict.Reason = "there is no such GPU code"
	case len(t.gaps) == 0:
		verdict.Runs, verdict.Reason = Yes, strings.Join(t.served, "; ")
	case len(t.gaps) < t.total:
		verdict.Runs, verdict.Reason = Partly, fmt.Sprintf("%d of the %d %s will not run", len(t.gaps), t.total, t.unit)
	case sameReason:
		verdict.Reason = t.gaps[0].Reason
	default:
		verdict.Reason = fmt.Sprintf("none of the %d %s will run", t.total, t.unit)
	}
	return verdict
}

func (t *tally) cure() string {
	rebuild := fmt.Sprintf("nvshim run --gpus %s -- <the build command>", t.gpu.Dotted())
	switch {
	case t.needsBuild && len(t.gaps) < t.total:
		return "A library that picks its kernels by GPU holds such code on purpose: --kernel NAME judges one kernel.\n" +
			"Otherwise build it again: " + rebuild
	case t.needsBuild:
		return "Build it again for this GPU: " + rebuild
	case !t.driver.IsZero():
		return fmt.Sprintf("Install a driver for CUDA %s or newer, or build it again: %s", t.driver, rebuild)
	case t.guarded:
		return "The source leaves the kernel out for this architecture, usually by testing __CUDA_ARCH__."
	}
	return ""
}
