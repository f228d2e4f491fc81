package toolchains

import (
	"fmt"
	"slices"
	"strings"

	"nvshim/toolchains/lists"
)

// X64 is the only machine that nvcc compiles for on Windows, as GOARCH spells it.
const X64 = "amd64"

// mscVer returns the _MSC_VER of a toolset: 1939 for 14.39.
func mscVer(toolset Version) int { return (toolset.Major+5)*100 + toolset.Minor }

// ToolsetOf is the inverse of mscVer.
func ToolsetOf(mscVer int) Version { return V(mscVer/100-5, mscVer%100) }

// Tools describes a cl.exe as Visual Studio's prompts do: x64, or x86_x64 for
// one that runs on x86 and compiles for x64.
func (h Host) Tools() string {
	spell := strings.NewReplacer("amd64", "x64", "386", "x86").Replace
	if h.RunsOn == h.Machine {
		return spell(h.Machine)
	}
	return spell(h.RunsOn + "_" + h.Machine)
}

// MSVCFault says why the toolkit cannot work with an MSVC, or returns nil.
func (t Toolkit) MSVCFault(host Host) *Problem {
	fault := func(id, format string, values ...any) *Problem {
		return &Problem{ID: id, Cause: fmt.Sprintf(format, values...), Cure: InstallMSVC(t)}
	}
	switch version := mscVer(host.Version); {
	case t.Limits.NewestMSVC != 0 && version > t.Limits.NewestMSVC:
		return fault("msvc-too-new", "%s supports MSVC up to %s, not %s", t, ToolsetOf(t.Limits.NewestMSVC), host.Version.Release())
	case version < t.Limits.OldestMSVC:
		return fault("msvc-too-new", "%s needs MSVC %s or newer, not %s", t, ToolsetOf(t.Limits.OldestMSVC), host.Version.Release())
	case t.Version.Less(host.OldestCUDA):
		return fault("msvc-too-new", "the C++ library of MSVC %s needs CUDA %s or newer, not %s", host.Version.Release(), host.OldestCUDA, t.Version.Release())
	case host.Machine != X64:
		return fault("msvc-32-bit", "the cl.exe asked for is one of the %s tools, and CUDA needs x64 code", host.Tools())
	}
	return nil
}

// chooseMSVC is chooseHost for a build whose first compiler is cl.
func (c *Choice) chooseMSVC(hosts []Host, skip []string) *Problem {
	first := hosts[0]
	faultOf := func(host Host) *Problem {
		if slices.Contains(skip, "msvc-32-bit") {
			host.Machine = X64
		}
		if slices.Contains(skip, "msvc-too-new") {
			return Toolkit{Version: host.OldestCUDA}.MSVCFault(host)
		}
		return c.Toolkit.MSVCFault(host)
	}
	fitting := lists.Where(hosts, func(host Host) bool { return faultOf(host) == nil })
	fault := faultOf(first)
	if len(fitting) == 0 {
		fault.Cause += ", and no other toolset fits"
		if i := slices.IndexFunc(Releases, func(r Release) bool { return r.Toolkit().Accepts(first) }); i >= 0 {
			fault.Cure += fmt.Sprintf("\nOr install a CUDA release that MSVC %s works with, such as %s.", first.Version.Release(), Releases[i].Version)
		}
		return fault
	}
	c.Host = fitting[0]
	// The same compiler as a 64-bit program does not run out of memory.
	if i := slices.IndexFunc(fitting, func(host Host) bool {
		return host.Version == c.Host.Version && host.Machine == c.Host.Machine && host.RunsOn == X64
	}); i >= 0 && !slices.Contains(skip, "msvc-32-bit") {
		c.Host = fitting[i]
	}
	using := fmt.Sprintf("using %s (%s)", c.Host, c.Host.CXX)
	switch {
	case fault != nil:
		c.Changes = append(c.Changes, Change{ID: fault.ID, Text: using + ", because " + fault.Cause})
	case c.Host != first:
		c.Changes = append(c.Changes, Change{ID: "msvc-32-bit", Text: using + " in place of the " + first.Tools() + " tools"})
	case first.Source == Searched:
		c.Changes = append(c.Changes, Change{ID: "msvc-missing", Text: using + ", because there is no cl.exe on PATH"})
	}
	return nil
}

// InstallMSVC says which part of Visual Studio to install for toolkit.
func InstallMSVC(toolkit Toolkit) string {
	name, component := "MSVC v143 - VS 2022 C++ x64/x86 build tools (v14.44-17.14)", "Component.VC.14.44.17.14"
	switch {
	// The libraries of MSVC 14.40 and 14.39 need these releases.
	case toolkit.Version.Less(V(11, 6)):
		name, component = "MSVC v142 - VS 2019 C++ x64/x86 build tools (v14.29-16.11)", "ComponentGroup.VC.Tools.142"
	case toolkit.Version.Less(V(12, 4)):
		name, component = "MSVC v143 - VS 2022 C++ x64/x86 build tools (v14.39-17.9)", "Component.VC.14.39.17.9"
	}
	return fmt.Sprintf("In the Visual Studio Installer, add the individual component %q (Microsoft.VisualStudio.%s.x86.x64).", name, component)
}

// missingMSVC is the problem of a Windows machine with no cl.
func missingMSVC(toolkit Toolkit) *Problem {
	return &Problem{
		ID:    "msvc-missing",
		Cause: "no MSVC was found on PATH, by vswhere, in the registry or in the usual folders",
		Cure:  "Install the Visual Studio Build Tools with the workload \"Desktop development with C++\".\n" + InstallMSVC(toolkit),
	}
}
