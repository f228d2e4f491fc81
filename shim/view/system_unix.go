//go:build unix

package view

import (
	"errors"
	"os"

	"nvshim/toolchains/probe"
)

var systemSettings = []string{
	"LD_LIBRARY_PATH += $(TOP)/lib64:",
	"PATH += $(CICC_PATH):$(_HERE_):",
	`LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"`,
}

func link(source, dest string) error { return os.Symlink(source, dest) }

// linkAliases adds the other names under which callers look for headers and libraries.
func linkAliases(dir Dir) error {
	return errors.Join(
		os.Symlink("lib64", dir.Path("lib")),
		linkAll(dir.Path("targets", probe.TargetName()), Files{"include": "../../include", "lib": "../../lib64"}),
	)
}
