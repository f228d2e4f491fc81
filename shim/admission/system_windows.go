package admission

import (
	"math"
	"unsafe"

	"golang.org/x/sys/windows"
)

func availableMemory() int {
	status := struct {
		length, load                                          uint32
		totalPhysical, availablePhysical                      uint64
		totalCommit, availableCommit, total, available, spare uint64
	}{length: 64}
	query := windows.NewLazySystemDLL("kernel32.dll").NewProc("GlobalMemoryStatusEx")
	if ok, _, _ := query.Call(uintptr(unsafe.Pointer(&status))); ok == 0 {
		return math.MaxInt32 / 2
	}
	return int(min(status.availablePhysical, status.availableCommit) >> 20)
}

// Taking it for none errs on the safe side.
func residentMemory([]int) map[int]int { return nil }

// Under a jobserver, a compile keeps to the one job that it was given.
func borrow(string, int) (taken int, giveBack func()) { return 0, func() {} }
