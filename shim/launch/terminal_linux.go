package launch

import (
	"io"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// IsTerminal reports whether file is a terminal.
func IsTerminal(file *os.File) bool {
	_, err := unix.IoctlGetTermios(int(file.Fd()), unix.TCGETS)
	return err == nil
}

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
	master, slave, err := openTerminal()
	if err != nil {
		return dest, func() {}
	}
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

func openTerminal() (master, slave *os.File, err error) {
	if master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0); err != nil {
		return nil, nil, err
	}
	number, err := unix.IoctlGetUint32(int(master.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(master.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		slave, err = os.OpenFile("/dev/pts/"+strconv.Itoa(int(number)), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		_ = master.Close()
		return nil, nil, err
	}
	if modes, err := unix.IoctlGetTermios(int(slave.Fd()), unix.TCGETS); err == nil {
		modes.Oflag &^= unix.OPOST // the user's terminal adds the carriage returns
		_ = unix.IoctlSetTermios(int(slave.Fd()), unix.TCSETS, modes)
	}
	if size, err := unix.IoctlGetWinsize(int(os.Stderr.Fd()), unix.TIOCGWINSZ); err == nil {
		_ = unix.IoctlSetWinsize(int(slave.Fd()), unix.TIOCSWINSZ, size)
	}
	return master, slave, nil
}
