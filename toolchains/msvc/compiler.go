// Package msvc knows how Visual Studio is laid out and what environment its
// tools need. It is pure, and reads Windows paths on any system.
package msvc

import (
	"regexp"
	"strings"

	"nvshim/toolchains"
)

// Compiler is a cl.exe in its usual place:
// INSTALL\VC\Tools\MSVC\TOOLSET\bin\HostRUNSON\TARGET\cl.exe.
type Compiler struct {
	Install string
	Toolset string // the folder
	Version toolchains.Version
	// RunsOn and Target are spelled as GOARCH is.
	RunsOn, Target string
}

// machineOf translates one of Microsoft's names for a processor.
func machineOf(name string) string {
	switch name = strings.ToLower(name); name {
	case "x64", "amd64":
		return toolchains.X64
	case "x86", "80x86", "win32":
		return "386"
	case "arm", "arm64":
		return name
	}
	return ""
}

// split returns a path's folder and last name.
func split(path string) (dir, name string) {
	path = strings.TrimRight(path, `\/`)
	at := strings.LastIndexAny(path, `\/`)
	return path[:max(at, 0)], path[at+1:]
}

// Dir returns the folder that holds path.
func Dir(path string) string {
	dir, _ := split(path)
	return dir
}

// ParseCompiler reads the path of a cl.exe, whose letter case varies.
func ParseCompiler(path string) (Compiler, bool) {
	var names, above [8]string
	for i := len(names) - 1; i >= 0; i-- {
		path, names[i] = split(path)
		names[i], above[i] = strings.ToLower(names[i]), path
	}
	version, err := toolchains.ParseVersion(names[3])
	c := Compiler{above[0], above[4], version, machineOf(strings.TrimPrefix(names[5], "host")), machineOf(names[6])}
	shape := strings.Join([]string{names[0], names[1], names[2], names[4], names[7]}, "/")
	return c, err == nil && shape == "vc/tools/msvc/bin/cl.exe" && c.RunsOn != "" && c.Target != ""
}

// ParseBanner reads what cl prints when it has no arguments, in any language.
func ParseBanner(text string) (toolset toolchains.Version, target string, ok bool) {
	for line := range strings.Lines(text) {
		number := regexp.MustCompile(`\b(\d\d\.\d\d\.\d{5})\b`).FindString(line)
		target = machineOf(regexp.MustCompile(`(?i)\b(x64|(80)?x86|arm64|arm)\b`).FindString(line))
		if version, err := toolchains.ParseVersion(number); err == nil && target != "" && strings.Contains(line, "Microsoft") {
			version.Major -= 5
			return version, target, true
		}
	}
	return toolchains.Version{}, "", false
}

// OldestCUDA reads the release that the C++ library's yvals_core.h demands.
func OldestCUDA(header string) toolchains.Version {
	match := regexp.MustCompile(`STL1002\b[^\n]*?CUDA (\d+\.\d+)`).FindStringSubmatch(header)
	if match == nil {
		return toolchains.Version{}
	}
	release, _ := toolchains.ParseVersion(match[1])
	return release
}
