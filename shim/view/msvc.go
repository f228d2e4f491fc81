package view

import (
	"errors"
	"strings"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/msvc"
	"nvshim/toolchains/probe"
)

// writeVCVars puts vcvars where nvcc and others look for it, seven folders above cl.
func (b *builder) writeVCVars(dir Dir) error {
	c, usual := msvc.ParseCompiler(b.CL)
	if !usual {
		return nil
	}
	script, arguments := probe.VCVars(c)
	forward := func(name, words string) error {
		text := environ.BatchFile(`@call "` + strings.ReplaceAll(script, "%", "%%%%") + `" ` + words + "\r\n")
		return writeFile(dir.Path("host", "VC", "Auxiliary", "Build", name), text)
	}
	return errors.Join(forward("vcvars64.bat", strings.Join(arguments, " ")+" %*"), forward("vcvarsall.bat", "%* "+arguments[1]))
}
