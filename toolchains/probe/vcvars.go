package probe

import (
	"path/filepath"
	"slices"
	"strings"

	"nvshim/toolchains"
	"nvshim/toolchains/msvc"
	"nvshim/toolchains/store"
)

// VCVars returns the batch file and arguments that set up a compiler's toolset for x64.
func VCVars(c msvc.Compiler) (script string, arguments []string) {
	return filepath.Join(c.Install, "VC", "Auxiliary", "Build", "vcvarsall.bat"), []string{"x64", "-vcvars_ver=" + filepath.Base(c.Toolset)}
}

// MSVCTools returns the environment that a cl needs. One that is not an x64
// compiler in its usual place has to make do with the user's own.
func (p *Prober) MSVCTools(host toolchains.Host) (msvc.Tools, error) {
	if host.Family != toolchains.MSVC {
		return msvc.Tools{}, nil
	}
	c, usual := msvc.ParseCompiler(host.CXX)
	if !usual || c.Target != toolchains.X64 || c.RunsOn != toolchains.X64 {
		return msvc.Tools{Compiler: host.CXX}, nil
	}
	script, arguments := VCVars(c)
	p.Seen.Watch(script)
	sdk, found := p.WindowsSDK()
	if found {
		arguments = slices.Insert(arguments, 1, sdk.Version)
	}
	return store.Remember(p.Store, []string{"vcvars", host.CXX, sdk.Root, sdk.Version}, func(seen *store.Stamps) (msvc.Tools, error) {
		seen.Watch(script, host.CXX)
		if Exists(script) {
			before, printed := runVCVars(script, arguments)
			if tools := msvc.Captured(host.CXX, before, printed); tools.Complete() {
				return tools, nil
			}
		}
		if !found {
			return msvc.Tools{}, &toolchains.Problem{
				ID:    "msvc-missing",
				Cause: host.String() + " is installed, but the Windows SDK, which holds the C library, is not",
				Cure:  `In the Visual Studio Installer, add the individual component "Windows 11 SDK".`,
			}
		}
		return msvc.Assembled(host.CXX, sdk), nil
	})
}

// WindowsSDK returns the SDK of the user's prompt, or else the newest whole one.
func (p *Prober) WindowsSDK() (sdk msvc.SDK, found bool) {
	wanted := strings.TrimRight(p.Env.Get("WindowsSDKVersion"), `\`)
	var newest toolchains.Version
	for _, root := range []string{p.Env.Get("WindowsSdkDir"), registeredSDK(), filepath.Join(p.programFolders()[0], "Windows Kits", "10")} {
		if !filepath.IsAbs(root) {
			continue
		}
		for _, dir := range p.search(filepath.Join(root, "Include"), "10.*") {
			candidate := msvc.SDK{Root: filepath.Clean(root), Version: filepath.Base(dir)}
			version, _ := toolchains.ParseVersion(strings.TrimPrefix(candidate.Version, "10."))
			switch {
			case !Exists(dir, "ucrt") || !Exists(dir, "um") || !Exists(root, "Lib", candidate.Version, "um", "x64"):
			case candidate.Version == wanted:
				return candidate, true
			case newest.Less(version):
				sdk, newest = candidate, version
			}
		}
	}
	return sdk, !newest.IsZero()
}
