package launch

import (
	"io"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

func inForeground() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && group == unix.Getpgrp()
}

// colourPreserving returns what a compiler should write its errors to so that
// they end up in dest. If the user's errors go to a terminal, so do the
// compiler's, and it colours them. Call finish once it has ended.
func colourPreserving(dest *os.File) (sink *os.File, finish func()) {
	if !IsTerminal(os.Stderr) {
		return dest, func() {}
	}
	master, slave, err := pty.Open()
	if err != nil {
		return dest, func() {}
	}
	// Raw, because the user's terminal adds the carriage returns.
	_, _ = term.MakeRaw(int(slave.Fd()))
	_ = pty.InheritSize(os.Stderr, slave)
	done := make(chan struct{})
	go func() {
		_, _ = io.Copy(struct{ io.Writer }{dest}, master) // it ends with EIO
		_ = master.Close()
		close(done)
	}()
	return slave, func() {
		_ = slave.Close()
		<-done
	}
}
