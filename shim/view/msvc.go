package view

import (
	"errors"
	"strings"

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
		// cmd reads a batch file in the console's code page, so the path comes in a variable where it can.
		call := `call "` + strings.ReplaceAll(script, "%", "%%%%") + `" `
		text := "@if defined VCINSTALLDIR goto prompt\r\n@" + call + words + "\r\n@exit /b\r\n" +
			":prompt\r\n" + `@call "%VCINSTALLDIR%Auxiliary\Build\vcvarsall.bat" ` + words + "\r\n"
		return writeFile(dir.Path("host", "VC", "Auxiliary", "Build", name), text)
	}
	return errors.Join(forward("vcvars64.bat", strings.Join(arguments, " ")+" %*"), forward("vcvarsall.bat", "%* "+arguments[1]))
}
