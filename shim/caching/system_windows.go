package caching

import (
	"os"

	"golang.org/x/sys/windows"

	"nvshim/toolchains/environ"
)

// Windows has no name for a folder that is private to one process.
func aliasFor(string, int) (alias string, release func(), ok bool) { return "", nil, false }

func parentName() string {
	parent, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(os.Getppid()))
	if err != nil {
		return ""
	}
	defer func() { _ = windows.CloseHandle(parent) }()
	var path [windows.MAX_LONG_PATH]uint16
	size := uint32(len(path))
	if windows.QueryFullProcessImageName(parent, 0, &path[0], &size) != nil {
		return ""
	}
	return environ.ProgramName(windows.UTF16ToString(path[:size]))
}
