//go:build unix

package store

import (
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// LocationVariable names the folder that holds the store.
const LocationVariable = "XDG_CACHE_HOME"

const unsafeInPaths = "$`\"'\\,;:#\n"

func private(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid() && info.Mode().Perm()&0o022 == 0
}

func writable(dir string) error {
	if err := unix.Access(dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s: %w", dir, err)
	}
	return nil
}

// changeTime also counts the inode, since package tools replace a file while
// keeping its size and date.
func changeTime(info os.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return info.ModTime().UnixNano() ^ int64(stat.Ino)
	}
	return info.ModTime().UnixNano()
}

// othersCanSwap reports whether another user could rename a folder's entries.
func othersCanSwap(info os.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && stat.Uid != 0 && int(stat.Uid) != os.Geteuid() || info.Mode()&0o002 != 0 && info.Mode()&os.ModeSticky == 0
}
