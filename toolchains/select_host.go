package toolchains

import (
	"fmt"
	"slices"
	"strings"

	"nvshim/toolchains/lists"
)

// chooseHost fills in the host compiler, and returns the reason if none fits.
func (c *Choice) chooseHost(hosts []Host, skip []string) *Problem {
	if len(hosts) > 0 && hosts[0].Family == MSVC {
		return c.chooseMSVC(hosts, skip)
	}
	if len(hosts) == 0 && strings.HasSuffix(strings.ToLower(c.Toolkit.NVCC), ".exe") {
		return missingMSVC(c.Toolkit)
	}
	install := InstallGCC(c.Toolkit)
	if len(hosts) == 0 {
		return &Problem{ID: "host-compiler-missing", Cause: "no working C++ compiler was found", Cure: "Name one with --host, or install one: " + install}
	}
	first := hosts[0]
	fitting := lists.Where(hosts, func(host Host) bool { return c.Toolkit.Accepts(host) && host.Machine == first.Machine })
	if c.Toolkit.Accepts(first) || slices.Contains(skip, "gcc-too-new") {
		c.Host = first
		return nil
	}
	clash := c.Toolkit.Refusal(first)
	if len(fitting) > 0 {
		c.Host = fitting[0]
		c.Changes = append(c.Changes, Change{ID: "gcc-too-new", Text: fmt.Sprintf("using %s (%s), because %s", c.Host, c.Host.CXX, clash)})
		return nil
	}
	usable := lists.Where(hosts, func(host Host) bool { return LastResortFlags(c.Toolkit, host) != nil })
	if len(usable) > 0 && !slices.Contains(skip, "unsupported-gcc") {
		c.Host = slices.MinFunc(usable, func(a, b Host) int { return a.Version.Major - b.Version.Major })
		c.Unsupported = true
		c.Changes = append(c.Changes, Change{ID: "unsupported-gcc", Warning: true, Text: fmt.Sprintf(
			"%s is made to accept %s, a pair that is unsupported by NVIDIA. For a supported one: %s", c.Toolkit, c.Host, install)})
	}
	return &Problem{ID: "gcc-too-new", Cause: clash + ", and no other host compiler fits", Cure: "Install one: " + install}
}

// OlderHost returns the newest of hosts that could compile a file in current's
// place, and whose objects current's linker still accepts.
func (t Toolkit) OlderHost(current Host, hosts []Host) (Host, bool) {
	older := lists.Where(hosts, func(host Host) bool {
		return t.Accepts(host) && host.Family == current.Family && host.Machine == current.Machine &&
			host.Version.Major < current.Version.Major && !current.Glibc.Less(host.Glibc)
	})
	if len(older) == 0 {
		return Host{}, false
	}
	return slices.MaxFunc(older, func(a, b Host) int { return a.Version.Major - b.Version.Major }), true
}

// Refusal says why the toolkit does not accept host.
func (t Toolkit) Refusal(host Host) string {
	if fault := t.MSVCFault(host); host.Family == MSVC && fault != nil {
		return fault.Cause
	}
	limit := t.Limits.NewestGCC
	if host.Family == Clang {
		limit = t.Limits.NewestClang
	}
	return fmt.Sprintf("%s supports %s up to %d, not %s", t, host.Family, limit, host.Version.Release())
}

// InstallGCC returns the command that installs a gcc for toolkit.
func InstallGCC(toolkit Toolkit) string {
	return fmt.Sprint("nvshim toolchains install gcc@", toolkit.BestGCC())
}

// BestGCC returns the gcc release to install for the toolkit.
func (t Toolkit) BestGCC() int {
	if t.Limits.NewestGCC == 0 {
		return Releases[len(Releases)-1].NewestGCC
	}
	return t.Limits.NewestGCC
}
