package launch

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// job holds this process and all that it starts. The zero job, which a system
// that refuses one gets, does nothing.
type job windows.Handle

var ownJob = sync.OnceValue(func() job {
	handle, err := windows.CreateJobObject(&windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), InheritHandle: 1}, nil)
	if err != nil || windows.AssignProcessToJobObject(handle, windows.CurrentProcess()) != nil {
		return 0
	}
	return job(handle)
})

// killOnClose says whether the job's processes end with its last handle.
func (j job) killOnClose(kill bool) {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	if limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_BREAKAWAY_OK; kill {
		limits.BasicLimitInformation.LimitFlags |= windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	}
	_, _ = windows.SetInformationJobObject(windows.Handle(j), windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
}

func query[T any](j job, class int32) (answer T) {
	if j != 0 {
		_ = windows.QueryInformationJobObject(windows.Handle(j), class, uintptr(unsafe.Pointer(&answer)), uint32(unsafe.Sizeof(answer)), nil)
	}
	return answer
}

// usage returns the job's processor time so far, and the most that one process has held, in MiB.
func (j job) usage() (seconds float64, peak int) {
	times := query[struct {
		User, Kernel int64 // in units of 100 ns
		_            [32]byte
	}](j, windows.JobObjectBasicAccountingInformation)
	limits := query[windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION](j, windows.JobObjectExtendedLimitInformation)
	return float64(times.User+times.Kernel) / 1e7, int(limits.PeakProcessMemoryUsed >> 20)
}

// sweep ends the job's other processes, apart from mspdbsrv: it writes the
// debugging information of every compile on the machine, so its end fails them all.
func (j job) sweep() {
	// A process may start another before it is ended.
	met := []uintptr{uintptr(os.Getpid())}
	for before := 0; len(met) > before; {
		before = len(met)
		members := query[struct {
			_, Count uint32
			IDs      [4096]uintptr
		}](j, windows.JobObjectBasicProcessIdList)
		for _, id := range members.IDs[:members.Count] {
			if !slices.Contains(met, id) {
				met = append(met, id)
				endUnlessShared(uint32(id))
			}
		}
	}
}

func endUnlessShared(id uint32) {
	process, err := windows.OpenProcess(windows.PROCESS_TERMINATE, false, id)
	if err != nil {
		return
	}
	defer func() { _ = windows.CloseHandle(process) }()
	if ProcessName(int(id)) != "mspdbsrv" {
		_ = windows.TerminateProcess(process, uint32(windows.STATUS_CONTROL_C_EXIT))
	}
}

const (
	// reaperName is the argv[0] of a copy of this program that sweeps its parent's job.
	reaperName = "nvshim-reaper"
	// reaperDelay spares short commands the cost of a reaper.
	reaperDelay = 300 * time.Millisecond
)

// guard ends the job's processes if this one is killed before release is
// called. The system would end mspdbsrv too, so a reaper outside the job takes over.
func (j job) guard() (release func()) {
	j.killOnClose(true)
	started := make(chan *exec.Cmd, 1)
	timer := time.AfterFunc(reaperDelay, func() { started <- j.startReaper() })
	return func() {
		j.killOnClose(false)
		if timer.Stop() {
			return
		}
		if reaper := <-started; reaper != nil {
			_, _ = reaper.Process.Kill(), reaper.Wait()
		}
	}
}

func (j job) startReaper() *exec.Cmd {
	self, _ := os.Executable()
	parent, err := windows.OpenProcess(windows.SYNCHRONIZE, true, uint32(os.Getpid()))
	if err != nil {
		return nil
	}
	defer func() { _ = windows.CloseHandle(parent) }()
	reaper := &exec.Cmd{Path: self, Args: []string{reaperName, strconv.Itoa(int(j)), strconv.Itoa(int(parent))}, SysProcAttr: &syscall.SysProcAttr{
		CreationFlags:              windows.DETACHED_PROCESS | windows.CREATE_BREAKAWAY_FROM_JOB,
		AdditionalInheritedHandles: []syscall.Handle{syscall.Handle(j), syscall.Handle(parent)},
	}}
	if j == 0 || reaper.Start() != nil {
		return nil
	}
	return reaper
}

// The reaper starts here, so that any program which uses this package can be one.
func init() {
	if len(os.Args) != 3 || os.Args[0] != reaperName {
		return
	}
	handle, _ := strconv.Atoi(os.Args[1])
	parent, _ := strconv.Atoi(os.Args[2])
	if _, err := windows.WaitForSingleObject(windows.Handle(parent), windows.INFINITE); err == nil {
		job(handle).sweep()
		job(handle).killOnClose(false)
	}
	os.Exit(0)
}
