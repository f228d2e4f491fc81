package launch

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Replace turns this process into the command. It returns only on failure.
func Replace(command Command) error {
	return fmt.Errorf("cannot run %s: %w", command.Path, syscall.Exec(command.Path, command.argv(), command.Env))
}

// Fits reports whether the system can start a program with these arguments. It
// allows a quarter of the stack's limit for them and the environment, and 128 KiB for one.
func Fits(_ string, arguments []string) bool {
	const maxWord, least = 128 << 10, 64 << 10
	total := 0
	for _, word := range arguments {
		if total += len(word) + 9; len(word) >= maxWord {
			return false
		}
	}
	if total < least {
		return true
	}
	var stack unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_STACK, &stack) == nil && uint64(total+least) < min(stack.Cur/4, 6<<20)
}

func sameDestination(a, b *os.File) bool { return sameFile(a, b) }

// Arguments returns this process's arguments as a compiler would read them.
func Arguments() []string { return os.Args[1:] }

// Exit ends this process as the program ended.
func (s Status) Exit() {
	if s.Signal == 0 {
		os.Exit(s.Code)
	}
	// Go would answer the signals that dump core with a stack trace.
	switch sig := syscall.Signal(s.Signal); sig {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		signal.Reset(sig)
		_ = syscall.Kill(os.Getpid(), sig)
		time.Sleep(time.Second)
	default:
		_ = syscall.Exec("/bin/sh", []string{"sh", "-c", fmt.Sprintf("ulimit -c 0; kill -%d $$", s.Signal)}, nil)
	}
	os.Exit(128 + s.Signal)
}

// Scratch returns a file that has no name and goes when it is closed.
func Scratch() (*os.File, error) {
	if fd, err := unix.MemfdCreate("nvshim", unix.MFD_CLOEXEC); err == nil {
		return os.NewFile(uintptr(fd), "output"), nil
	}
	file, err := os.CreateTemp("", "nvshim")
	if err == nil {
		err = os.Remove(file.Name())
	}
	return file, err
}

func supervise(command Command, files []*os.File, role role) (Status, error) {
	// A build in a terminal must stay in the terminal's process group.
	ownGroup := role == compiler || !hasTerminal()
	attributes := &syscall.ProcAttr{Env: command.Env, Sys: &syscall.SysProcAttr{Setpgid: ownGroup, Pdeathsig: syscall.SIGTERM}}
	for _, file := range files {
		attributes.Files = append(attributes.Files, file.Fd())
	}
	var line lifeline
	if ownGroup {
		line = newLifeline()
	}
	// Files above 2, such as make's jobserver, are inherited as they are.
	pid, err := syscall.ForkExec(command.Path, command.argv(), attributes)
	if errors.Is(err, syscall.ENOEXEC) {
		pid, err = syscall.ForkExec("/bin/sh", append([]string{"sh"}, command.argv()...), attributes)
	}
	if err != nil {
		line.release(false)
		return Status{}, fmt.Errorf("cannot run %s: %w", command.Path, err)
	}
	line.tie(pid)
	stopRelay := relaySignals(pid, ownGroup)

	var ended syscall.WaitStatus
	var usage syscall.Rusage
	for {
		if _, err = syscall.Wait4(pid, &ended, 0, &usage); !errors.Is(err, syscall.EINTR) {
			break
		}
	}
	status := Status{Code: ended.ExitStatus(), Interrupted: stopRelay()}
	status.Seconds, status.PeakMemory = time.Duration(usage.Utime.Nano()+usage.Stime.Nano()).Seconds(), int(usage.Maxrss>>10)
	if ended.Signaled() {
		status.Code, status.Signal = 0, int(ended.Signal())
	}
	line.release(role == compiler || status.Interrupted)
	return status, err
}

func hasTerminal() bool {
	fd, err := unix.Open("/dev/tty", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err == nil {
		_ = unix.Close(fd)
	}
	return err == nil
}

// ProcessName returns what a running program is called, or "".
func ProcessName(pid int) string {
	name, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/comm")
	return strings.TrimSpace(string(name))
}
