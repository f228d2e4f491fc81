package probe

import (
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// SystemIncludes returns the folders that a host compiler searches by itself.
func (p *Prober) SystemIncludes(host toolchains.Host) []string {
	if host.Family == toolchains.MSVC {
		return p.Env.List("INCLUDE")
	}
	dirs, _ := store.Remember(p.Store, []string{"includes", host.CXX}, func(seen *store.Stamps) (dirs []string, err error) {
		seen.Watch(host.CXX)
		plain := Prober{Env: p.Env}
		for _, name := range environ.IncludeVariables {
			plain.Env = plain.Env.With(name, "")
		}
		printed, err := plain.output(compilerTimeout, "", host.CXX, "-x", "c++", "-E", "-v", "-")
		_, printed, _ = strings.Cut(printed, "<...> search starts here:")
		printed, _, _ = strings.Cut(printed, "End of search list.")
		for line := range strings.Lines(strings.TrimSpace(printed)) {
			dirs = append(dirs, strings.TrimSpace(line))
		}
		return dirs, err
	})
	return dirs
}
