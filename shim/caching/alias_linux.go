package caching

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// firstAlias lies above the descriptors that shells and jobservers use.
const firstAlias = 200

// aliasFor opens folder under a fixed descriptor, which the compiler inherits.
// Unlike a link's, such a name is private to one compile.
func aliasFor(folder string, nth int) (alias string, release func(), ok bool) {
	opened, err := unix.Open(folder, unix.O_PATH|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return "", nil, false
	}
	defer func() { _ = unix.Close(opened) }()
	fd, err := unix.FcntlInt(uintptr(opened), unix.F_DUPFD, firstAlias+nth)
	if err != nil {
		return "", nil, false
	}
	alias, release = "/proc/self/fd/"+strconv.Itoa(fd), func() { _ = unix.Close(fd) }
	if unix.Access(alias, unix.X_OK) != nil {
		release()
		return "", nil, false
	}
	return alias, release, true
}
