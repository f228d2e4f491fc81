package msvc

import (
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/lists"
)

// listVariables are the variables that vcvars adds folders to.
var listVariables = []string{"PATH", "INCLUDE", "EXTERNAL_INCLUDE", "LIB", "LIBPATH"}

// Tools is what vcvars does to an environment for one x64 compiler.
type Tools struct {
	Compiler string
	// Before and After are the folders that go around a list's own.
	Before, After map[string][]string
	// Set holds the other variables.
	Set environ.Env
}

// SDK is one version of the Windows SDK.
type SDK struct{ Root, Version string }

func entriesOf(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ';' })
}

// normal spells a folder for comparing, with a backslash at its end.
func normal(dir string) string {
	dir = strings.ToLower(strings.ReplaceAll(strings.Trim(dir, `" `), "/", `\`)) + `\`
	for strings.Contains(dir, `\\`) { // vcvars doubles some
		dir = strings.ReplaceAll(dir, `\\`, `\`)
	}
	return dir
}

func holds(entries []string, dir string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return normal(entry) == normal(dir) })
}

// Captured compares what `set` printed after vcvars with the environment before it.
func Captured(compiler string, before environ.Env, printed string) Tools {
	t := Tools{Compiler: compiler, Before: map[string][]string{}, After: map[string][]string{}}
	for line := range strings.Lines(printed) {
		name, value, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "=")
		list := strings.ToUpper(name)
		switch {
		case slices.Contains(listVariables, list):
			side, old := t.Before, entriesOf(before.Get(list))
			for _, entry := range entriesOf(value) {
				if holds(old, entry) {
					side = t.After
				} else {
					side[list] = append(side[list], entry)
				}
			}
		// Names with __ remember the environment that was captured in, and cmd sets the others.
		case name == "" || value == "" || strings.HasPrefix(name, "__") || strings.ContainsAny(name, " *["):
		case slices.Contains([]string{"PROMPT", "PATHEXT", "COMSPEC"}, list) || strings.HasPrefix(list, "WINE"):
		case before.Get(name) != value:
			t.Set = append(t.Set, name+"="+value)
		}
	}
	return t
}

// Assembled makes the essentials of vcvars' environment without it.
func Assembled(compiler string, sdk SDK) Tools {
	c, _ := ParseCompiler(compiler)
	_, version := split(c.Toolset)
	part := func(kind, name string) string { return sdk.Root + `\` + kind + `\` + sdk.Version + `\` + name }
	return Tools{
		Compiler: compiler,
		Before: map[string][]string{
			"PATH":    {Dir(compiler), part("bin", "x64")},
			"INCLUDE": {c.Toolset + `\include`, part("Include", "ucrt"), part("Include", "um"), part("Include", "shared"), part("Include", "winrt")},
			"LIB":     {c.Toolset + `\lib\x64`, part("Lib", `ucrt\x64`), part("Lib", `um\x64`)},
		},
		Set: environ.Env{
			"VSINSTALLDIR=" + c.Install + `\`, "VCINSTALLDIR=" + c.Install + `\VC\`, "VCToolsInstallDir=" + c.Toolset + `\`, "VCToolsVersion=" + version,
			"WindowsSdkDir=" + sdk.Root + `\`, "WindowsSDKVersion=" + sdk.Version + `\`, "VSCMD_ARG_HOST_ARCH=x64", "VSCMD_ARG_TGT_ARCH=x64", "Platform=x64",
		},
	}
}

// Complete reports whether the tools hold their own toolset's headers and an SDK's.
// vcvars reports success even when it has found neither.
func (t Tools) Complete() bool {
	c, _ := ParseCompiler(t.Compiler)
	return holds(t.Before["INCLUDE"], c.Toolset+`\include`) && t.Set.Get("VSCMD_ARG_TGT_ARCH") == "x64" &&
		slices.ContainsFunc(t.Before["INCLUDE"], func(dir string) bool { return strings.HasSuffix(normal(dir), `\ucrt\`) })
}

// active reports whether env is already a prompt for the tools. Its own
// choices, such as the Spectre libraries, then stand.
func (t Tools) active(env environ.Env) bool {
	c, usual := ParseCompiler(t.Compiler)
	return usual && env.Get("VSCMD_ARG_TGT_ARCH") == "x64" && env.Get("VSCMD_ARG_HOST_ARCH") == "x64" &&
		normal(env.Get("VCToolsInstallDir")) == normal(c.Toolset) && holds(entriesOf(env.Get("INCLUDE")), c.Toolset+`\include`) && env.Get("LIB") != ""
}

// Apply returns env as a prompt for the tools, whatever prompt it was before.
// Applying it again changes nothing.
func (t Tools) Apply(env environ.Env) environ.Env {
	if t.Compiler == "" {
		return env
	}
	old, active := env, t.active(env)
	if !active && len(t.Set) > 0 {
		env = lists.Except(env, describesPrompt)
		for _, entry := range t.Set {
			name, value, _ := strings.Cut(entry, "=")
			env = env.With(name, value)
		}
	}
	for _, name := range listVariables {
		entries := entriesOf(old.Get(name))
		if len(t.Set) > 0 {
			entries = slices.DeleteFunc(entries, func(entry string) bool { return t.isLeftover(name, entry, old, env) })
		}
		if !active {
			entries = slices.Concat(t.Before[name], entries, t.After[name])
		}
		if name == "PATH" { // Git's link.exe must not come first
			entries = slices.Insert(entries, 0, Dir(t.Compiler))
		}
		env = env.With(name, strings.Join(unique(entries), ";"))
	}
	// Otherwise setuptools runs vcvars itself, and takes the newest toolset.
	return env.With("DISTUTILS_USE_SDK", "1")
}

func unique(entries []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(entries, func(entry string) bool {
		key := normal(entry)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// describesPrompt reports whether NAME=value is something that an earlier vcvars said of itself.
func describesPrompt(entry string) bool {
	entry = strings.ToUpper(entry)
	return slices.ContainsFunc([]string{
		"VSCMD_ARG_", "VSCMD_VER=", "__VSCMD_", "__DOTNET_", "VCTOOLS", "PLATFORM=", "COMMANDPROMPTTYPE=", "PREFERREDTOOLARCHITECTURE=",
	}, func(prefix string) bool { return strings.HasPrefix(entry, prefix) })
}

// isLeftover reports whether a list's entry serves another machine, toolset or
// SDK than the one that the environment is changing to.
func (t Tools) isLeftover(list, entry string, from, to environ.Env) bool {
	if holds(t.Before[list], entry) || holds(t.After[list], entry) {
		return false
	}
	dir := normal(entry)
	under := func(env environ.Env, variable string) bool {
		return env.Get(variable) != "" && strings.HasPrefix(dir, normal(env.Get(variable)))
	}
	ofSDK := func(env environ.Env) bool {
		return env.Get("WindowsSDKVersion") != "" && strings.Contains(dir, `\`+normal(env.Get("WindowsSDKVersion")))
	}
	_, last := split(dir)
	foreign := machineOf(last) != "" && machineOf(last) != toolchains.X64
	switch {
	case strings.Contains(dir, `\vc\tools\msvc\`):
		return foreign || !under(to, "VCToolsInstallDir") || strings.Contains(dir, `\hostx86\`) || strings.Contains(dir, `\lib\x86\`)
	case strings.Contains(dir, `\windows kits\`):
		return foreign || ofSDK(from) && !ofSDK(to)
	case under(from, "VSINSTALLDIR"):
		return foreign || !under(to, "VSINSTALLDIR")
	}
	return foreign && list == "LIB" || strings.Contains(dir, `\microsoft.net\framework\v`) && from.Get("VSCMD_ARG_TGT_ARCH") == "x86"
}

// WithFolder adds dir at the end of a list that lacks it.
func WithFolder(env environ.Env, list, dir string) environ.Env {
	entries := entriesOf(env.Get(list))
	if holds(entries, dir) {
		return env
	}
	return env.With(list, strings.Join(append(entries, dir), ";"))
}
