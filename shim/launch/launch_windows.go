package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/windows"

	"nvshim/toolchains/environ"
)

// Replace runs the command and exits as it does. It returns only on failure.
func Replace(command Command) error {
	status, err := Build(command)
	if err == nil {
		status.Exit()
	}
	return err
}

// Arguments returns this process's arguments as a compiler would read them. To
// Go, unlike Microsoft's runtime, a doubled quote also ends the quoting.
func Arguments() []string {
	return environ.SplitWindows(windows.UTF16PtrToString(windows.GetCommandLine()))[1:]
}

// Exit ends this process as the program ended.
func (s Status) Exit() { os.Exit(s.Code) }

// Scratch returns a file that goes when it is closed.
func Scratch() (*os.File, error) {
	name := "nvshim-" + strconv.Itoa(os.Getpid()) + "-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	for suffix := 0; ; suffix++ {
		path := filepath.Join(os.TempDir(), name+"-"+strconv.Itoa(suffix))
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL|windows.O_FILE_FLAG_DELETE_ON_CLOSE, 0o600)
		if !errors.Is(err, os.ErrExist) {
			return file, err
		}
	}
}

// sameDestination allows for all pipes and devices having the same identity.
func sameDestination(a, b *os.File) bool {
	if info, err := a.Stat(); err == nil && info.Mode().IsRegular() {
		return sameFile(a, b)
	}
	if compare := windows.NewLazySystemDLL("kernelbase.dll").NewProc("CompareObjectHandles"); compare.Find() == nil {
		if same, _, _ := compare.Call(a.Fd(), b.Fd()); int32(same) != 0 {
			return true
		}
	}
	return IsTerminal(a) && IsTerminal(b)
}

// cl does not colour its messages.
func colourPreserving(dest *os.File) (sink *os.File, finish func()) { return dest, func() {} }

// maxLine is CreateProcess's limit, less room for a cache's name and options in front.
const maxLine = 32767 - 1024

// Fits reports whether the system can start a program with these arguments.
func Fits(program string, arguments []string) bool {
	return len(windows.ComposeCommandLine(append([]string{program}, arguments...))) < maxLine
}

func supervise(command Command, files []*os.File, role role) (Status, error) {
	child := &exec.Cmd{Path: command.Path, Args: command.argv(), Env: command.Env, Stdin: files[0], Stdout: files[1], Stderr: files[2]}
	// The console sends Ctrl-C to the child too.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	job := ownJob()
	defer job.guard()()
	secondsBefore, _ := job.usage()
	if err := start(child); err != nil {
		return Status{}, fmt.Errorf("cannot run %s: %w", command.Path, err)
	}
	ended := make(chan error)
	go func() { ended <- child.Wait() }()

	var status Status
	for waiting := true; waiting; {
		select {
		case <-ended:
			waiting = false
		case <-interrupts:
			// A build decides for itself what Ctrl-C means.
			if status.Interrupted = true; role == compiler {
				job.sweep()
			}
		}
	}
	status.Code = child.ProcessState.ExitCode()
	if status.Interrupted = status.Interrupted || len(interrupts) > 0 || uint32(status.Code) == uint32(windows.STATUS_CONTROL_C_EXIT); status.Interrupted {
		job.sweep()
	}
	status.Seconds, status.PeakMemory = job.usage()
	status.Seconds -= secondsBefore
	return status, nil
}

// start runs a batch file through cmd, which does not read quotes as programs do.
func start(child *exec.Cmd) error {
	if extension := strings.ToLower(filepath.Ext(child.Path)); extension == ".bat" || extension == ".cmd" {
		line, err := environ.BatchLine(filepath.Clean(child.Path), child.Args[1:])
		if err != nil {
			return err
		}
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return err
		}
		child.Path, child.SysProcAttr = filepath.Join(system, "cmd.exe"), &syscall.SysProcAttr{CmdLine: line}
	}
	return child.Start()
}

// ProcessName returns what a running program is called, or "".
func ProcessName(pid int) string {
	process, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(process) }()
	var path [windows.MAX_LONG_PATH]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(process, 0, &path[0], &size) != nil {
		return ""
	}
	return environ.ProgramName(windows.UTF16ToString(path[:size]))
}
