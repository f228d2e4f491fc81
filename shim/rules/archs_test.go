package rules

import (
	"regexp"
	"strings"
	"testing"
)

// spelledOut turns <80:sm_80> into a -gencode option.
func spelledOut(line string) string {
	return regexp.MustCompile(`<(\w+):(\S+)>`).ReplaceAllString(line, "-gencode=arch=compute_$1,code=$2")
}

func TestArchitectures(t *testing.T) {
	for _, test := range []struct{ name, build, line, want string }{
		{"none given, no GPU", "12.4", "-c", "-c"},
		{"none given", "12.4 7.5,8.6", "-c", "-c <75:sm_75> <86:sm_86> <86:compute_86>"},
		{"none given for PTX takes the oldest GPU", "12.4 7.5,8.6", "-ptx", "-ptx <75:compute_75>"},
		{"none given for a cubin", "12.4 8.6", "-cubin", "-cubin <86:sm_86>"},
		{"a dropped card beside a new one", "13.0 6.1,8.6", "-c", "-c <86:sm_86> <86:compute_86>"},
		{"native", "12.4 8.6", "-c -arch=native", "-c <86:sm_86>"},
		{"an empty variable", "12.4 8.6", "-arch=sm_ -c", "-c <86:sm_86>"},
		{"an empty variable in -gencode", "12.4 8.6", "-c -gencode arch=compute_,code=sm_", "-c <86:sm_86>"},
		{"native with no GPU", "13.0", "-c -arch=native", "-c <75:sm_75> <80:sm_80> <90:sm_90> <100:sm_100> <110:sm_110> <120:sm_120> <120:compute_120>"},
		{"machine code serves its generation", "12.4 8.9", "-c <80:sm_80>", "-c <80:sm_80>"},
		{"but not a Jetson", "12.4 8.7", "-c <80:sm_80>", "-c <80:sm_80> <87:sm_87>"},
		{"PTX serves newer GPUs", "12.4 9.0", "-c -arch sm_80", "-c -arch sm_80"},
		{"unless the driver is older", "12.4 9.0 driver=12.2", "-c -arch sm_80", "-c -arch sm_80 <90:sm_90>"},
		{"12.6 has 12.5's PTX", "12.6 9.0 driver=12.5", "-c -arch sm_80", "-c -arch sm_80"},
		{"-code replaces -arch's PTX", "12.4 9.0", "-c -arch=compute_80 -code=sm_80,sm_86", "-c -arch=compute_80 -code=sm_80,sm_86 <90:sm_90>"},
		{"a suffix serves one GPU", "12.9 10.3", "-c <100a:[sm_100a,compute_100a]>", "-c <100a:[sm_100a,compute_100a]> <103:sm_103>"},
		{"a family serves its own", "12.9 10.3", "-c <100f:sm_100f>", "-c <100f:sm_100f>"},
		{"PTX output cannot take another", "12.4 7.5", "-ptx -arch=sm_80", "-ptx -arch=sm_80"},
		{"too old is dropped", "13.0", `-c <61:sm_61> --generate-code code="sm_86,compute_86",arch=compute_86`, `-c --generate-code code="sm_86,compute_86",arch=compute_86`},
		{"too old and alone is raised", "13.0", "-c -arch=sm_35 -arch=sm_52", "-c <75:sm_75> <75:compute_75>"},
		{"only the virtual one is too old", "13.0", "-c <61:[sm_61,sm_86]>", "-c <86:sm_86>"},
		{"old PTX that served the GPU", "13.0 8.6", "-c <70:compute_70> <90:sm_90>", "-c <90:sm_90> <86:sm_86>"},
		{"too new becomes the newest PTX", "12.4", "-c <86:sm_86> <100:sm_100> <120:sm_120>", "-c <86:sm_86> <90:compute_90>"},
		{"only the suffix is too new", "11.8", "-c <90a:sm_90a>", "-c <90:sm_90>"},
		{"as nvidia-smi prints it", "12.4", "-c -arch=8.6 <75:sm_7.5>", "-c <86:sm_86> <86:compute_86> <75:sm_75>"},
		{"nonsense is for nvcc to reject", "12.4 8.6", "-c -arch=volta", "-c -arch=volta"},
		{"cut a list", "12.9 8.6 native", "-c <75:sm_75> <86:sm_86> <90:[sm_90,compute_90]>", "-c <86:sm_86>"},
		{"cut all-major", "12.9 8.6 native", "-c -arch=all-major", "-c <86:sm_86>"},
		{"cut keeps the suffix", "12.9 9.0 native", "-c <80:sm_80> <90a:sm_90a> <100a:sm_100a>", "-c <90a:sm_90a>"},
		{"cut keeps a forced file", "12.9 8.0 native", "-c -arch=sm_90a", "-c -arch=sm_90a"},
		{"cut keeps LTO", "12.9 8.6 native", "-dc <75:lto_75> <80:lto_80>", "-dc <86:lto_86>"},
		{"cut with no GPU", "12.9 native", "-c <75:sm_75> <86:sm_86>", "-c <75:sm_75> <86:sm_86>"},
	} {
		got, _, err := rewritten(t, test.build, spelledOut(test.line), Repairs{})
		if want := spelledOut(test.want); err != nil || got != want {
			t.Errorf("%s:\n got %s, %v\nwant %s", test.name, got, err, want)
		}
	}
}

func TestArchitecturesThatCannotBeServed(t *testing.T) {
	for _, test := range []struct{ build, line, want string }{
		{"13.0 6.1", "-c <61:sm_61> <86:sm_86>", "cuda@12.9"},
		{"13.0 6.1", "-c", "cuda@12.9"},
		{"12.4 12.0", "-cubin", "cuda@12.8"},
		{"12.8", "-cubin -arch=sm_121", "cuda@12.9"},
	} {
		if _, _, err := rewritten(t, test.build, spelledOut(test.line), Repairs{}); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s with %s: got %v, want a cure with %s", test.line, test.build, err, test.want)
		}
	}
}

func TestEveryLoweringIsChecked(t *testing.T) {
	for line, optional := range map[string]bool{"-c": false, "-ptx -arch=sm_120": false, "-c <80:sm_80>": true} {
		_, plan, err := rewritten(t, "12.4 12.0", spelledOut(line), Repairs{})
		if err != nil || len(plan.Lowerings) != 1 || plan.Lowerings[0].From.Number != 120 || plan.Lowerings[0].Optional != optional {
			t.Errorf("%s: got %+v, %v", line, plan.Lowerings, err)
		}
	}
}

func TestSuffixKeepsPortablePTXFirst(t *testing.T) {
	for want, suffixed := range map[string][]int{
		"-c <80:sm_80> <90a:sm_90a> <90:compute_90>":   {90},
		"-c <80:sm_80> <90a:sm_90a> <90a:compute_90a>": {90, 90},
	} {
		if got, _, _ := rewritten(t, "12.4", spelledOut("-c <80:sm_80> -arch=sm_90"), Repairs{Suffixed: suffixed}); got != spelledOut(want) {
			t.Errorf("after %v: got %s", suffixed, got)
		}
	}
	got, _, _ := rewritten(t, "12.4", spelledOut("-c <80:compute_80> -arch=sm_90"), Repairs{Suffixed: []int{90}})
	if want := spelledOut("-c <80:compute_80> <90a:sm_90a> <90a:compute_90a>"); got != want {
		t.Errorf("beside older PTX: got %s", got)
	}
}
