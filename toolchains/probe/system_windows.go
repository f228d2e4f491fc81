package probe

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
	"golang.org/x/text/encoding/unicode"

	"nvshim/toolchains/environ"
)

// The folders that are searched on Windows are the user's or an administrator's.
func trusted(string) bool { return true }

func (p *Prober) usualToolkitRoots() []string {
	roots := p.search(filepath.Join(p.programFolders()[1], "NVIDIA GPU Computing Toolkit", "CUDA"), "v*")
	const toolkits = `SOFTWARE\NVIDIA Corporation\GPU Computing Toolkit\CUDA`
	for _, release := range fromRegistry(toolkits, registry.WOW64_64KEY, registry.Key.ReadSubKeyNames) {
		roots = append(roots, registryValue(toolkits+`\`+release, registry.WOW64_64KEY, "InstallDir"))
	}
	for _, entry := range os.Environ() {
		if name, root, _ := strings.Cut(entry, "="); strings.HasPrefix(strings.ToUpper(name), "CUDA_PATH_V") {
			roots = append(roots, root)
		}
	}
	return roots
}

func (p *Prober) usualCompilerDirs() []string { return nil }

var driverFiles = []string{`C:\Windows\System32\nvcuda.dll`}

var usualSMIPaths = []string{`C:\Windows\System32\nvidia-smi.exe`, `C:\Program Files\NVIDIA Corporation\NVSMI\nvidia-smi.exe`}

// SystemVariables are the rest of what probing, and the tools that it runs, read.
var SystemVariables = []string{
	"PATH", "USERPROFILE", "CC", "CXX", "CONDA_PREFIX", "PYTHONPATH", "PYTHONHOME", "PYTHONNOUSERSITE",
	"SystemRoot", "ProgramFiles", "ProgramFiles(x86)", "ProgramData", "VSINSTALLDIR", "WindowsSdkDir", "WindowsSDKVersion",
}

// fromRegistry reads from a key of the machine. A test with a SystemRoot sees none.
func fromRegistry(path string, view uint32, read func(registry.Key, int) ([]string, error)) []string {
	if SystemRoot != "" {
		return nil
	}
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, path, registry.READ|view)
	if err != nil {
		return nil
	}
	defer key.Close()
	found, _ := read(key, -1)
	return found
}

func registryValue(path string, view uint32, name string) string {
	return strings.Join(fromRegistry(path, view, func(key registry.Key, _ int) ([]string, error) {
		value, _, err := key.GetStringValue(name)
		return []string{value}, err
	}), "")
}

func registeredVisualStudios() []string {
	const installs = `SOFTWARE\Microsoft\VisualStudio\SxS\VS7`
	var dirs []string
	for _, version := range fromRegistry(installs, registry.WOW64_32KEY, registry.Key.ReadValueNames) {
		dirs = append(dirs, registryValue(installs, registry.WOW64_32KEY, version))
	}
	return dirs
}

func registeredSDK() string {
	return registryValue(`SOFTWARE\Microsoft\Windows Kits\Installed Roots`, registry.WOW64_32KEY, "KitsRoot10")
}

// runVCVars runs the script in a bare environment, where no earlier prompt can
// sway it and no long PATH overflow cmd's limit, and returns what `set` then prints.
func runVCVars(script string, arguments []string) (before environ.Env, printed string) {
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return nil, ""
	}
	before = environ.Env(os.Environ()).Only(
		"SystemRoot", "SystemDrive", "windir", "TEMP", "TMP", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "ALLUSERSPROFILE", "ProgramData", "OS",
		"ProgramFiles", "ProgramFiles(x86)", "ProgramW6432", "CommonProgramFiles", "CommonProgramFiles(x86)", "CommonProgramW6432", "PROCESSOR_ARCHITECTURE",
	).With("PATH", environ.JoinList([]string{system, filepath.Dir(system), system + `\Wbem`, system + `\WindowsPowerShell\v1.0`})).
		With("VSCMD_SKIP_SENDTELEMETRY", "1")

	ctx, cancel := context.WithTimeout(context.Background(), 2*compilerTimeout)
	defer cancel()
	command := exec.CommandContext(ctx, filepath.Join(system, "cmd.exe"))
	// The script is named from its own folder, so that cmd never parses a path. /u makes `set` print UTF-16.
	command.Dir, command.Env, command.WaitDelay = filepath.Dir(script), before, time.Second
	name := `.\` + filepath.Base(script)
	if strings.HasPrefix(script, `\\`) { // cmd cannot start in a UNC folder
		name = `"` + script + `"`
	}
	command.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /d /u /v:off /s /c "call ` + name + " " + strings.Join(arguments, " ") + ` >nul 2>&1 && set"`}
	output, _ := command.Output()
	text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(output)
	return before, string(text)
}
