package toolchains

import (
	"strings"
	"testing"
)

// clOf reads "14.39", "14.39:386:amd64" (runs on, compiles for) or "14.39?" (found by search).
func clOf(t *testing.T, description string) Host {
	text, searched := strings.CutSuffix(description, "?")
	parts := append(strings.Split(text, ":"), X64, X64)
	version, err := ParseVersion(parts[0])
	if err != nil {
		t.Fatal(err)
	}
	host := Host{Family: MSVC, Version: version, RunsOn: parts[1], Machine: parts[2], CXX: text, Source: "PATH", OldestCUDA: V(11, 6)}
	if version.Minor >= 40 {
		host.OldestCUDA = V(12, 4)
	}
	if searched {
		host.Source = Searched
	}
	return host
}

func TestChoiceOfMSVC(t *testing.T) {
	for _, test := range []struct {
		cuda              Version
		hosts, skip       string
		want, change, err string
	}{
		{cuda: V(12, 4), hosts: "14.39 14.44?", want: "14.39"},
		{cuda: V(12, 4), hosts: "14.44? 14.39?", want: "14.44", change: "msvc-missing"},
		{cuda: V(12, 2), hosts: "14.44 14.39? 14.29?", want: "14.39", change: "msvc-too-new"},
		{cuda: V(12, 9), hosts: "14.50 14.44?", want: "14.44", change: "msvc-too-new"},
		{cuda: V(12, 4), hosts: "14.39:386:386 14.39 14.44?", want: "14.39", change: "msvc-32-bit"},
		{cuda: V(12, 4), hosts: "14.39:amd64:386 14.39", want: "14.39", change: "msvc-32-bit"},
		{cuda: V(12, 4), hosts: "14.39:386:amd64 14.44? 14.39?", want: "14.39", change: "msvc-32-bit"},
		{cuda: V(12, 4), hosts: "14.39:386:amd64", want: "14.39:386:amd64"},
		{cuda: V(12, 4), hosts: "14.39:386:386 14.39", skip: "msvc-32-bit", want: "14.39:386:386"},
		{cuda: V(12, 2), hosts: "14.44 14.39?", skip: "msvc-too-new", want: "14.44"},
		{cuda: V(12, 2), hosts: "14.44", err: "VC.14.39.17.9.x86.x64"},
		{cuda: V(12, 2), hosts: "14.44", err: "works with, such as 12.4"},
		{cuda: V(12, 9), hosts: "14.50", err: "VC.14.44.17.14.x86.x64"},
		{cuda: V(11, 4), hosts: "14.39", err: "the C++ library of MSVC 14.39 needs CUDA 11.6 or newer"},
		{cuda: V(12, 4), hosts: "14.0", err: "needs MSVC 14.10 or newer"},
		{cuda: V(12, 4), hosts: "14.39:386:386", err: "one of the x86 tools"},
		{cuda: V(12, 4), err: "no MSVC was found"},
	} {
		toolkit := Release{Version: test.cuda}.Toolkit()
		toolkit.NVCC, toolkit.Limits.OldestMSVC = "nvcc.exe", 1910
		var hosts []Host
		for description := range strings.FieldsSeq(test.hosts) {
			hosts = append(hosts, clOf(t, description))
		}
		choice, err := Select([]Toolkit{toolkit}, hosts, Needs{Skip: []string{test.skip}})
		change := ""
		for _, made := range choice.Changes {
			change += made.ID
		}
		if choice.Host.CXX != test.want || change != test.change || (err == nil) != (test.err == "") || err != nil && !strings.Contains(err.Error(), test.err) {
			t.Errorf("%+v: got %q, %q, %v", test, choice.Host.CXX, change, err)
		}
	}
}
