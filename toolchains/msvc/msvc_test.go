package msvc

import (
	"slices"
	"strings"
	"testing"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

const (
	install = `C:\Program Files (x86)\VS`
	toolset = install + `\VC\Tools\MSVC\14.39.33519`
	newer   = install + `\VC\Tools\MSVC\14.44.35207`
	cl      = toolset + `\bin\Hostx64\x64\cl.exe`
	kits    = `C:\Program Files (x86)\Windows Kits\10`
)

func TestParseCompiler(t *testing.T) {
	version := toolchains.Version{Major: 14, Minor: 39, Patch: 33519}
	for path, want := range map[string]Compiler{
		cl:                                  {install, toolset, version, "amd64", "amd64"},
		toolset + `\bin\HostX86\x64\CL.EXE`: {install, toolset, version, "386", "amd64"},
		`//server/é/vc/tools/msvc/14.39.33519/bin/Hostx64/x86/cl.exe`: {`//server/é`, `//server/é/vc/tools/msvc/14.39.33519`, version, "amd64", "386"},
	} {
		if got, ok := ParseCompiler(path); !ok || got != want {
			t.Errorf("%s: got %+v, %v", path, got, ok)
		}
	}
	for _, path := range []string{"", "cl.exe", `C:\x64\cl.exe`, install + `\VC\bin\amd64\cl.exe`, toolset + `\bin\Hostx64\x64\link.exe`} {
		if got, ok := ParseCompiler(path); ok {
			t.Errorf("%s: got %+v", path, got)
		}
	}
}

func TestParseBanner(t *testing.T) {
	for banner, want := range map[string]string{
		"Microsoft (R) C/C++ Optimizing Compiler Version 19.39.33523 for x86\r\n":    "14.39.33523 386",
		"Microsoft (R) C/C++-Optimierungscompiler Version 19.29.30154.1 für x64\r\n": "14.29.30154 amd64",
		"用于 ARM64 的 Microsoft (R) C/C++ 优化编译器 19.44.35207 版\r\n":                     "14.44.35207 arm64",
		"clang-cl: error: no input files":                                            "0.0 ",
	} {
		if version, target, _ := ParseBanner(banner); version.String()+" "+target != want {
			t.Errorf("%q: got %s %s", banner, version, target)
		}
	}
}

func TestOldestCUDA(t *testing.T) {
	for header, want := range map[string]toolchains.Version{
		"STL1001 Clang 17.0\nFAIL(STL1002, \"expected CUDA 12.4 or newer\");": toolchains.V(12, 4),
		"#error STL1002: expected CUDA 10.1 Update 2":                         toolchains.V(10, 1),
		"STL1002\nCUDA 9.0": {},
	} {
		if got := OldestCUDA(header); got != want {
			t.Errorf("%q: got %s", header, got)
		}
	}
}

// promptOf returns the variables of a prompt, with the user's own folders at the ends of the lists.
func promptOf(toolset, host, target string) environ.Env {
	return environ.Env{
		`PATH=` + toolset + `\bin\Host` + host + `\` + target + `;` + kits + `\bin\10.0.1.0\` + target + `;C:\Windows;` + install + `\Ninja`,
		`INCLUDE=` + toolset + `\include;` + kits + `\\include\10.0.1.0\\ucrt`,
		`LIB=` + toolset + `\lib\` + target + `;` + kits + `\lib\10.0.1.0\um\` + target,
		`VSINSTALLDIR=` + install + `\`, `VCToolsInstallDir=` + toolset + `\`, `WindowsSDKVersion=10.0.1.0\`,
		"VSCMD_ARG_HOST_ARCH=" + host, "VSCMD_ARG_TGT_ARCH=" + target,
	}
}

func capturedTools() Tools {
	printed := append(promptOf(toolset, "x64", "x64"), `__VSCMD_PREINIT_PATH=C:\Windows`, "PROMPT=$P$G", "TEMP=t")
	return Captured(cl, environ.Env{`PATH=C:\Windows`, "TEMP=t"}, strings.Join(printed, "\r\n"))
}

func TestEveryShellBecomesTheX64Prompt(t *testing.T) {
	tools := capturedTools()
	want := promptOf(toolset, "x64", "x64").With("DISTUTILS_USE_SDK", "1")
	stacked := promptOf(toolset, "x64", "x64")
	for _, name := range []string{"PATH", "LIB"} {
		stacked = stacked.With(name, stacked.Get(name)+";"+promptOf(newer, "x86", "x86").Get(name))
	}
	for name, env := range map[string]environ.Env{
		"plain":            {`PATH=C:\Windows`},
		"x86":              promptOf(toolset, "x86", "x86").With("__VSCMD_PREINIT_PATH", "old").With("PreferredToolArchitecture", "x86"),
		"x86_x64":          promptOf(toolset, "x86", "x64"),
		"x64_arm64":        promptOf(toolset, "x64", "arm64"),
		"another toolset":  promptOf(newer, "x64", "x64"),
		"x64":              promptOf(toolset, "x64", "x64"),
		"x64 over another": stacked,
	} {
		got := tools.Apply(env)
		for variable, value := range want.Since(got) {
			if !strings.EqualFold(value, got.Get(variable)) {
				t.Errorf("%s: %s\n got %s\nwant %s", name, variable, got.Get(variable), value)
			}
		}
		if again := tools.Apply(got).Since(got); len(again) > 0 {
			t.Errorf("%s: a second time changes %v", name, again)
		}
	}
}

func TestTheUsersOwnFoldersStay(t *testing.T) {
	env := promptOf(toolset, "x86", "x86")
	env = env.With("PATH", `C:\Git\usr\bin;C:\tools\x86;`+env.Get("PATH")).With("LIB", env.Get("LIB")+`;D:\own;D:\CUDA\lib\Win32`)
	got := capturedTools().Apply(env)
	if path := entriesOf(got.Get("PATH")); path[0] != Dir(cl) || !slices.Contains(path, `C:\Git\usr\bin`) || !slices.Contains(path, `C:\tools\x86`) {
		t.Errorf("PATH is %q", path)
	}
	if !strings.HasSuffix(got.Get("LIB"), `\um\x64;D:\own`) {
		t.Errorf("LIB is %s", got.Get("LIB"))
	}

	spectre := promptOf(toolset, "x64", "x64").With("LIB", toolset+`\lib\spectre\x64`)
	if got := capturedTools().Apply(spectre).Get("LIB"); got != spectre.Get("LIB") {
		t.Errorf("a fitting prompt's LIB became %s", got)
	}
}

func TestComplete(t *testing.T) {
	printed := func(env environ.Env) string { return strings.Join(env, "\n") }
	if !capturedTools().Complete() || !Assembled(cl, SDK{kits, "10.0.1.0"}).Complete() {
		t.Error("whole tools are not complete")
	}
	for name, env := range map[string]environ.Env{
		"no output": nil, "another toolset": promptOf(newer, "x64", "x64"), "no SDK": promptOf(toolset, "x64", "x64").With("INCLUDE", toolset+`\include`),
	} {
		if Captured(cl, nil, printed(env)).Complete() {
			t.Errorf("%s is complete", name)
		}
	}
}
