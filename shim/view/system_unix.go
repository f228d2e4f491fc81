//go:build unix

package view

import (
	"errors"
	"os"

	"nvshim/toolchains/probe"
)

// cccl is the profile's setting for CUDA 13's cccl folder.
const cccl = `SYSTEM_INCLUDES += "-isystem" "$(TOP)/include/cccl" $(_SPACE_)`

func (*builder) systemSettings() []string {
	return []string{
		"LD_LIBRARY_PATH += $(TOP)/lib64:",
		"PATH += $(CICC_PATH):$(_HERE_):",
		`LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"`,
	}
}

func linkFolder(dest string, files Files) error { return linkAll(dest, files) }

func linkTools(bin, compilerDir string, tools Files) error {
	return errors.Join(linkAll(bin, tools), linkAll(compilerDir, tools))
}

func link(source, dest string) error { return os.Symlink(source, dest) }

// linkAliases adds the other names under which callers look for headers and libraries.
func linkAliases(dir Dir) error {
	return errors.Join(
		os.Symlink("lib64", dir.Path("lib")),
		linkAll(dir.Path("targets", probe.TargetName()), Files{"include": "../../include", "lib": "../../lib64"}),
	)
}
