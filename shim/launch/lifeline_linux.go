package launch

import (
	"golang.org/x/sys/unix"
)

// lifeline is a pipe that the kernel uses to kill a process group when nvshim
// ends, however it ends. The group inherits one end, and nvshim holds the other.
type lifeline struct {
	ends  []int
	group int
}

func newLifeline() lifeline {
	ends := make([]int, 2)
	if unix.Pipe2(ends, unix.O_CLOEXEC) != nil {
		return lifeline{}
	}
	// A low number could be mistaken for a jobserver that make has closed.
	if high, err := unix.FcntlInt(uintptr(ends[0]), unix.F_DUPFD, 60); err == nil {
		_ = unix.Close(ends[0])
		ends[0] = high
	}
	return lifeline{ends: ends}
}

func (l *lifeline) tie(group int) {
	if l.group = group; l.ends == nil {
		return
	}
	for _, setting := range [][2]int{{unix.F_SETOWN, -group}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
		if _, err := unix.FcntlInt(uintptr(l.ends[0]), setting[0], setting[1]); err != nil {
			return
		}
	}
}

// release kills what is left of the group, or lets it live on.
func (l *lifeline) release(kill bool) {
	if l.ends == nil {
		return
	}
	_, _ = unix.FcntlInt(uintptr(l.ends[0]), unix.F_SETFL, 0)
	if kill {
		_ = unix.Kill(-l.group, unix.SIGKILL)
	}
	_, _ = unix.Close(l.ends[0]), unix.Close(l.ends[1])
}
