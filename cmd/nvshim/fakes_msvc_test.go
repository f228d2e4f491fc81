package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"nvshim/toolchains"
	"nvshim/toolchains/textfile"
)

const (
	fakeKits = `system\Program Files (x86)\Windows Kits\10`
	fakeSDK  = "10.0.22621.0"
)

// withWindows adds the script commands that the Windows goldens use.
func (f fakes) withWindows(commands map[string]func(*testscript.TestScript, bool, []string)) map[string]func(*testscript.TestScript, bool, []string) {
	commands["msvc"], commands["vswhere"], commands["python"], commands["prompt"] = f.msvc, f.vswhere, f.python, prompt
	commands["utf16"], commands["longfile"], commands["leftovers"] = utf16, longfile, leftovers
	return commands
}

// fakeVCVars takes ARCH SDK -vcvars_ver=TOOLSET, and counts its calls in a file beside it.
const fakeVCVars = `@echo off
echo %*>> "%~dp0calls.txt"
set "VSINSTALLDIR=<install>\"
set "VCINSTALLDIR=<install>\VC\"
set "VCToolsVersion=%4"
if "%4"=="" set "VCToolsVersion=%3"
set "VCToolsInstallDir=<install>\VC\Tools\MSVC\%VCToolsVersion%\"
set "WindowsSdkDir=<kits>\"
set "WindowsSDKVersion=<sdk>\"
set "__VSCMD_PREINIT_PATH=%PATH%"
set "PATH=%VCToolsInstallDir%bin\HostX64\%1;<kits>\bin\<sdk>\%1;%PATH%;<install>\Common7\Ninja"
set "INCLUDE=%VCToolsInstallDir%include;<kits>\\include\<sdk>\\ucrt"
set "LIB=%VCToolsInstallDir%lib\%1;<kits>\\lib\<sdk>\\um\%1"
set VSCMD_VER=17.14.0
set VSCMD_ARG_HOST_ARCH=x64
set VSCMD_ARG_TGT_ARCH=%1
set Platform=%1
`

// msvc INSTALL TOOLSET... installs a Visual Studio, whose first toolset is its default, and an SDK.
func (f fakes) msvc(ts *testscript.TestScript, _ bool, arguments []string) {
	install, kits := ts.MkAbs(arguments[0]), ts.MkAbs(fakeKits)
	build := install + `\VC\Auxiliary\Build\`
	write(ts, build+"Microsoft.VCToolsVersion.default.txt", arguments[1]+"\r\n")
	write(ts, build+"vcvarsall.bat", strings.NewReplacer("<install>", install, "<kits>", kits, "<sdk>", fakeSDK, "\n", "\r\n").Replace(fakeVCVars))
	for _, file := range []string{`Include\` + fakeSDK + `\ucrt\stdio.h`, `Include\` + fakeSDK + `\um\windows.h`, `Lib\` + fakeSDK + `\um\x64\kernel32.lib`} {
		write(ts, filepath.Join(kits, file), "")
	}
	for _, toolset := range arguments[1:] {
		version, err := toolchains.ParseVersion(toolset)
		ts.Check(err)
		dir, oldest := install+`\VC\Tools\MSVC\`+toolset, "12.4"
		if version.Minor < 40 {
			oldest = "11.6"
		}
		write(ts, dir+`\include\yvals_core.h`, "#error STL1002: expected CUDA "+oldest+"\r\n")
		for _, tools := range []string{`Hostx64\x64`, `Hostx64\x86`, `HostX86\x64`, `HostX86\x86`} {
			f.install(ts, dir+`\bin\`+tools+`\cl`, "name=cl "+version.Release().String()+" "+tools)
		}
		f.install(ts, dir+`\bin\Hostx64\x64\link`, "name=link "+version.Release().String())
	}
}

// prompt INSTALL TOOLSET HOST TARGET sets the variables of a developer prompt.
func prompt(ts *testscript.TestScript, _ bool, arguments []string) {
	install, kits, host, target := ts.MkAbs(arguments[0]), ts.MkAbs(fakeKits), arguments[2], arguments[3]
	toolset := install + `\VC\Tools\MSVC\` + arguments[1] + `\`
	for name, dirs := range map[string]string{
		"PATH":    toolset + `bin\Host` + strings.ToUpper(host) + `\` + target + ";" + kits + `\bin\` + fakeSDK + `\` + target,
		"INCLUDE": toolset + "include;" + kits + `\include\` + fakeSDK + `\ucrt`,
		"LIB":     toolset + `lib\` + target + ";" + kits + `\lib\` + fakeSDK + `\um\` + target,
	} {
		ts.Setenv(name, dirs+";"+ts.Getenv(name))
	}
	for name, value := range map[string]string{
		"VSINSTALLDIR": install + `\`, "VCINSTALLDIR": install + `\VC\`, "VCToolsInstallDir": toolset, "VCToolsVersion": arguments[1],
		"WindowsSdkDir": kits + `\`, "WindowsSDKVersion": fakeSDK + `\`, "VSCMD_VER": "17.14.0", "VSCMD_ARG_HOST_ARCH": host, "VSCMD_ARG_TGT_ARCH": target,
		"__VSCMD_PREINIT_PATH": "old",
	} {
		ts.Setenv(name, value)
	}
}

// vswhere INSTALL installs a vswhere that lists one Visual Studio.
func (f fakes) vswhere(ts *testscript.TestScript, _ bool, arguments []string) {
	listing, err := json.Marshal([]map[string]string{{"installationPath": filepath.ToSlash(ts.MkAbs(arguments[0]))}})
	ts.Check(err)
	f.install(ts, `system\Program Files (x86)\Microsoft Visual Studio\Installer\vswhere`, "-products="+string(listing))
}

// python DIR installs the interpreter of a Windows virtual environment.
func (f fakes) python(ts *testscript.TestScript, _ bool, arguments []string) {
	path, err := json.Marshal([]string{filepath.ToSlash(ts.MkAbs(arguments[0] + `\Lib\site-packages`))})
	ts.Check(err)
	f.install(ts, arguments[0]+`\Scripts\python`, "name=python", "-c="+string(path))
}

// utf16 FILE recodes a file.
func utf16(ts *testscript.TestScript, _ bool, arguments []string) {
	write(ts, arguments[0], string(textfile.UTF16(ts.ReadFile(arguments[0]))))
}

// longfile FILE PREFIX COUNT writes that many numbered words.
func longfile(ts *testscript.TestScript, _ bool, arguments []string) {
	count, err := strconv.Atoi(arguments[2])
	ts.Check(err)
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s%d\n", arguments[1], i)
	}
	write(ts, arguments[0], text.String())
}

// leftovers GLOB checks for files in the script's temporary folder.
func leftovers(ts *testscript.TestScript, negated bool, arguments []string) {
	found, err := filepath.Glob(filepath.Join(cmp.Or(ts.Getenv("TMP"), ts.Getenv("TMPDIR")), arguments[0]))
	if ts.Check(err); len(found) > 0 == negated {
		ts.Fatalf("the temporary folder holds %q", found)
	}
}
