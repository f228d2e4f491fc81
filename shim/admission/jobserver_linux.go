package admission

import (
	"strings"

	"golang.org/x/sys/unix"
)

// borrow takes up to wanted tokens from a jobserver without waiting. address is
// "fifo:PATH", or "R,W" for an inherited pipe.
func borrow(address string, wanted int) (taken int, giveBack func()) {
	path, named := strings.CutPrefix(address, "fifo:")
	if !named {
		// Opening the pipe anew keeps O_NONBLOCK from make's own end of it.
		reader, _, _ := strings.Cut(address, ",")
		path = "/proc/self/fd/" + reader
	}
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFIFO {
		return 0, func() {}
	}
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return 0, func() {}
	}
	tokens := make([]byte, wanted)
	taken, _ = unix.Read(fd, tokens)
	taken = max(taken, 0)
	return taken, func() {
		_, _ = unix.Write(fd, tokens[:taken])
		_ = unix.Close(fd)
	}
}
