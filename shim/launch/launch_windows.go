package launch

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/windows"
)

// Replace runs the command and exits as it does. It returns only on failure.
func Replace(command Command) error {
	status, err := Build(command)
	if err == nil {
		status.Exit()
	}
	return err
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

// IsTerminal reports whether file is a console.
func IsTerminal(file *os.File) bool {
	var mode uint32
	return windows.GetConsoleMode(windows.Handle(file.Fd()), &mode) == nil
}

// cl does not colour its messages.
func colourPreserving(dest *os.File) (sink *os.File, finish func()) { return dest, func() {} }

func supervise(command Command, files []*os.File, _ role) (Status, error) {
	// The console sends Ctrl-C to the child too; nvshim waits for it to end.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	child := &exec.Cmd{Path: command.Path, Args: command.argv(), Env: command.Env, Stdin: files[0], Stdout: files[1], Stderr: files[2]}
	if err := child.Run(); child.ProcessState == nil {
		return Status{}, fmt.Errorf("cannot run %s: %w", command.Path, err)
	}
	return Status{Code: child.ProcessState.ExitCode(), Interrupted: len(interrupts) > 0}, nil
}
