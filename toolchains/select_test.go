package toolchains

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

func toolkitFor(t *testing.T, text string) Toolkit {
	release, err := ParseVersion(strings.TrimSuffix(text, "*"))
	if err != nil {
		t.Fatal(err)
	}
	toolkit := Toolkit{Version: release, Root: text, Source: Searched, Archs: ArchsOf(release)}
	toolkit.Limits.NewestGCC = Releases[slices.IndexFunc(Releases, func(r Release) bool { return r.Version == release })].NewestGCC
	if strings.HasSuffix(text, "*") {
		toolkit.Source = "PATH"
	}
	return toolkit
}

func TestSelect(t *testing.T) {
	gpu := func(number int) Target { return Target{GPUs: []Arch{{Number: number}}} }
	for _, test := range []struct {
		name     string
		toolkits string // * marks one that the user named
		gccs     []int
		needs    Needs
		want     string
	}{
		{"the user's choices stand", "12.4* 13.0", []int{12, 13}, Needs{Target: gpu(86)}, "CUDA 12.4, gcc 12"},
		{"another gcc before another toolkit", "12.4* 13.0", []int{15, 13}, Needs{}, "CUDA 12.4, gcc 13"},
		{"another toolkit before the last resort", "12.4* 13.0", []int{15}, Needs{}, "CUDA 13.0, gcc 15"},
		{"the last resort before losing the GPU", "13.0* 12.9", []int{15}, Needs{Target: gpu(61)}, "CUDA 12.9, gcc 15, unsupported"},
		{"torch's major release", "13.0* 12.9 12.4", []int{12}, Needs{TorchCUDA: V(12, 4)}, "CUDA 12.4, gcc 12"},
		{"torch's minor release is no reason to switch", "12.9* 12.4", []int{12}, Needs{TorchCUDA: V(12, 4)}, "CUDA 12.9, gcc 12"},
		{"the driver's major release", "13.0* 12.9", []int{12}, Needs{Target: Target{Driver: V(12, 4)}}, "CUDA 12.9, gcc 12"},
		{"a new architecture in the command", "12.4* 12.9", []int{12}, Needs{Archs: []Arch{{120, ""}}}, "CUDA 12.9, gcc 12"},
		{"an old one in a list is dropped instead", "13.0* 12.9", []int{12}, Needs{Archs: []Arch{{61, ""}, {86, ""}}}, "CUDA 13.0, gcc 12"},
		{"an old one alone", "13.0* 12.9", []int{12}, Needs{Archs: []Arch{{61, ""}}}, "CUDA 12.9, gcc 12"},
		{"a skipped fault does not count", "13.0* 12.9", []int{12}, Needs{TorchCUDA: V(12, 4), Skip: []string{"torch-cuda-mismatch"}}, "CUDA 13.0, gcc 12"},
		{"nothing fits", "12.0*", []int{15}, Needs{}, "gcc@12"},
		{"no compiler", "12.9*", nil, Needs{}, "gcc@14"},
		{"no toolkit, old GPU", "", []int{12}, Needs{Target: gpu(61)}, "cuda@12.9"},
		{"no toolkit, torch", "", []int{12}, Needs{TorchCUDA: V(12, 6)}, "cuda@12.6"},
		{"no toolkit, old driver", "", []int{12}, Needs{Target: Target{Driver: V(12, 2)}}, "cuda@12.2"},
	} {
		var toolkits []Toolkit
		for text := range strings.FieldsSeq(test.toolkits) {
			toolkits = append(toolkits, toolkitFor(t, text))
		}
		var hosts []Host
		for _, major := range test.gccs {
			hosts = append(hosts, Host{Family: GCC, Version: V(major, 1), CXX: fmt.Sprint("g++-", major)})
		}
		choice, err := Select(toolkits, hosts, test.needs)
		got := fmt.Sprintf("%s, gcc %d", choice.Toolkit, choice.Host.Version.Major)
		if problem, ok := errors.AsType[*Problem](err); ok {
			got = problem.Cure[strings.LastIndex(problem.Cure, " ")+1:]
		} else if choice.Unsupported {
			got += ", unsupported"
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestTheCureForAnOldGPUCompilesForIt(t *testing.T) {
	for gpu, want := range map[int]string{61: "cuda@12.9", 35: "CUDA 11.8 from NVIDIA's installer"} {
		needs := Needs{Target: Target{GPUs: []Arch{{Number: gpu}}}}
		choice, err := Select([]Toolkit{toolkitFor(t, "13.0")}, []Host{{Family: GCC, Version: V(12, 1)}}, needs)
		if err != nil || len(choice.Faults) != 1 || !strings.Contains(choice.Faults[0].Cure, want) {
			t.Errorf("sm_%d: got %v, %v", gpu, choice.Faults, err)
		}
	}
}

func TestRange(t *testing.T) {
	for bounds, want := range map[Range]bool{"": true, "12": true, "<=12": true, "<12.4": false, ">=12.4 <13": true, "12.4.1": false, ">12": false} {
		if got := bounds.Contains(Version{12, 4, 131}); got != want {
			t.Errorf("%q contains 12.4.131: got %v", bounds, got)
		}
	}
	if Range("<13").Contains(Version{}) || Range("=>12").Validate() == nil {
		t.Error("an unknown version or a malformed bound was accepted")
	}
}

func TestPTXVersion(t *testing.T) {
	for cuda, want := range map[Version]Version{V(11, 8): V(7, 8), V(12, 4): V(8, 4), V(12, 6): V(8, 5), V(12, 8): V(8, 7), V(12, 9): V(8, 8), V(13, 2): V(9, 2)} {
		if got := PTXVersion(cuda); got != want {
			t.Errorf("CUDA %s: got %s, want %s", cuda, got, want)
		}
	}
}
