package shim

import (
	"slices"

	"nvshim/shim/args"
	"nvshim/shim/setup"
	"nvshim/toolchains/environ"
)

// IsLinkerName reports whether nvshim stands for one of MSVC's other tools when it is called name.
func IsLinkerName(name string) bool {
	return environ.Windows && slices.Contains(setup.BesideCL, name)
}

// promptFor returns the environment of the cl that a line uses. A stand-in may
// be called from any prompt, and a -ccbin may name another toolset than the build's.
func (c *Compile) promptFor(line args.Line) environ.Env {
	if c.setup.MSVC.Compiler == "" {
		return c.machine.env
	}
	tools := c.setup.MSVC
	if named := line.Value("-ccbin"); named != "" && named != tools.Compiler {
		prober := c.machine.prober()
		if host, err := prober.Host(named); err == nil {
			if own, err := prober.MSVCTools(host); err == nil {
				tools = own
			}
		}
	}
	return tools.Apply(c.machine.env)
}
