package toolchains

import (
	"fmt"
	"slices"
)

// Choice is one toolkit with one host compiler.
type Choice struct {
	Toolkit Toolkit `json:"toolkit"`
	Host    Host    `json:"host"`
	// Unsupported is set when no host compiler fits, and Host is the last resort.
	Unsupported bool     `json:"unsupported"`
	Changes     []Change `json:"-"`
	// Faults are the reasons why the toolkit is not quite what the build needs.
	Faults []Problem `json:"-"`
}

// Select makes the joint choice. Toolkits and hosts come in the user's order of
// preference, and the first of each stands unless it provably cannot work.
func Select(toolkits []Toolkit, hosts []Host, needs Needs) (Choice, error) {
	if len(toolkits) == 0 {
		return Choice{}, &Problem{
			ID:    "toolkit-not-found",
			Cause: "no CUDA toolkit was found in CUDA_HOME, on PATH, in conda's or pip's environments or in the usual folders",
			Cure:  "Name one with --cuda FOLDER, or install one: " + InstallCUDA(needs.Suggest(hosts)),
		}
	}
	first := judge(toolkits[0], hosts, needs)
	best := first
	for _, toolkit := range toolkits[1:] {
		other := judge(toolkit, hosts, needs)
		order := slices.Compare(other.faultRanks, best.faultRanks)
		userChose := best.Toolkit.Root == first.Toolkit.Root && first.Toolkit.NamedByUser()
		if order < 0 || order == 0 && !userChose && slices.Compare(other.tastes, best.tastes) < 0 {
			best = other
		}
	}
	if best.err != nil {
		return Choice{}, best.err
	}
	if fault, ok := first.worseThan(best); ok && first.Toolkit.NamedByUser() {
		text := fmt.Sprintf("using %s from %s, because %s", best.Toolkit, best.Toolkit.Root, fault.Cause)
		best.Changes = slices.Insert(best.Changes, 0, Change{ID: fault.ID, Text: text})
	}
	return best.Choice, nil
}

// SelectToolkit chooses as Select does, but with no regard to host compilers.
func SelectToolkit(toolkits []Toolkit, needs Needs) Choice {
	needs.anyHost = true
	choice, _ := Select(toolkits, nil, needs)
	return choice
}

// verdict ranks a toolkit. Lower is better, and earlier entries weigh more.
type verdict struct {
	Choice
	err        error
	faultRanks []int
	reasons    []*Problem // the fault behind each rank
	tastes     []int      // break ties among toolkits that the user did not name
}

func judge(toolkit Toolkit, hosts []Host, needs Needs) verdict {
	v := verdict{Choice: Choice{Toolkit: toolkit}}
	var hostFault, fatal, lastResort *Problem
	if !needs.anyHost {
		hostFault = v.chooseHost(hosts, needs.Skip)
	}
	if v.Unsupported {
		lastResort = hostFault
	} else if hostFault != nil {
		fatal, v.err = hostFault, hostFault
	}
	faults := needs.faults(toolkit, hosts)
	v.reasons = slices.Concat(faults[:1], []*Problem{fatal}, faults[1:], []*Problem{lastResort})
	for _, fault := range v.reasons {
		v.faultRanks = append(v.faultRanks, rank(fault != nil))
	}
	for _, fault := range faults {
		if fault != nil {
			v.Faults = append(v.Faults, *fault)
		}
	}
	v.tastes = []int{
		rank(toolkit.Version.Release() != needs.TorchCUDA.Release()),
		rank(!needs.Target.AcceptsPTXFrom(toolkit.Version)),
	}
	return v
}

func rank(bad bool) int {
	if bad {
		return 1
	}
	return 0
}

func (v verdict) worseThan(other verdict) (Problem, bool) {
	for i, fault := range v.reasons {
		if fault != nil && other.reasons[i] == nil {
			return *fault, true
		}
	}
	return Problem{}, false
}
