// Package admission lets a compile start when there is memory for it, and lends
// it idle cores. There is no daemon: each running compile holds a locked file,
// which the system unlocks however the compile ends.
package admission

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

const pollInterval = 100 * time.Millisecond

// everything is the memory claimed by a compile that must run alone.
const everything = math.MaxInt32

// Request is what a compile would like.
type Request struct {
	// Memory is what one thread is expected to need at its peak, in MiB.
	Memory int
	// Threads is the most that it could keep busy, and MinThreads what it will use regardless.
	Threads, MinThreads int
	// Alone makes it wait for all others to end, and them for it.
	Alone bool
}

// Slot is a compile's leave to run.
type Slot struct {
	Threads int
	Release func()
}

// claim is a running compile. It is written in its file's name.
type claim struct{ pid, memory, threads int }

// Queue is the compiles of one user on one machine.
type Queue struct {
	dir string
	// Available returns the free memory in MiB, and Resident what each process's descendants hold.
	Available func() int
	Resident  func(pids []int) map[int]int
	Cores     int
}

// QueueIn returns this machine's queue. A home folder may be shared with other machines.
func QueueIn(s store.Store) Queue {
	machine, _ := os.Hostname()
	return Queue{s.Path("slots", store.Key(machine)), availableMemory, residentMemory, runtime.GOMAXPROCS(0)}
}

// Admit waits until the compile may run. Where the queue cannot be kept, as on a
// full disk, it runs at once.
func (q Queue) Admit(request Request, env environ.Env) Slot {
	request.MinThreads = max(request.MinThreads, 1)
	if request.Alone {
		return q.admitAlone()
	}
	for {
		slot, err := q.try(request, env)
		if err != nil {
			return Slot{request.MinThreads, func() {}}
		}
		if slot.Threads > 0 {
			return slot
		}
		time.Sleep(pollInterval)
	}
}

func (q Queue) try(request Request, env environ.Env) (Slot, error) {
	unlock, err := store.Lock(filepath.Join(q.dir, "gate"))
	if err != nil {
		return Slot{}, err
	}
	defer unlock()
	running := q.running()
	threads := request.MinThreads
	returnTokens := func() {}
	if len(running) > 0 || request.Threads > threads {
		fitting := q.spareMemory(running, request.Memory*max(request.Threads, threads)) / request.Memory
		// A compile that fits nowhere still gets its turn.
		if fitting < threads && len(running) > 0 {
			return Slot{}, nil
		}
		idle := q.Cores
		for _, other := range running {
			idle -= other.threads
		}
		var extra int
		extra, returnTokens = takeTokens(env, min(request.Threads, fitting, idle)-threads)
		threads += extra
	}
	release, err := q.hold(claim{os.Getpid(), request.Memory * threads, threads})
	if err != nil {
		returnTokens()
	}
	return Slot{threads, func() { release(); returnTokens() }}, err
}

// spareMemory returns what will be left once the running compiles reach their peaks.
func (q Queue) spareMemory(running []claim, wanted int) int {
	spare := q.Available()
	var pids []int
	for _, other := range running {
		spare, pids = spare-other.memory, append(pids, other.pid)
	}
	if spare >= wanted || len(running) == 0 {
		return spare
	}
	// What they hold already has been counted twice. Finding out is slow, so it comes last.
	resident := q.Resident(pids)
	for _, other := range running {
		spare += min(resident[other.pid], other.memory)
	}
	return spare
}

func (q Queue) admitAlone() Slot {
	unlock, err := store.Lock(filepath.Join(q.dir, "alone"))
	if err != nil {
		return Slot{1, func() {}}
	}
	release := func() {}
	if ungate, err := store.Lock(filepath.Join(q.dir, "gate")); err == nil {
		release, _ = q.hold(claim{os.Getpid(), everything, 1})
		ungate()
	}
	for len(q.running()) > 1 {
		time.Sleep(pollInterval)
	}
	return Slot{1, func() { release(); unlock() }}
}

func (q Queue) hold(c claim) (release func(), err error) {
	path := filepath.Join(q.dir, fmt.Sprintf("%d-%d-%d-%x", c.pid, c.memory, c.threads, time.Now().UnixNano()))
	unlock, err := store.Lock(path)
	if err != nil {
		return func() {}, err
	}
	return func() {
		unlock()
		_ = os.Remove(path + store.LockSuffix)
	}, nil
}

// running returns the claims that are held, and removes those that are not.
func (q Queue) running() []claim {
	entries, _ := os.ReadDir(q.dir)
	var claims []claim
	for _, entry := range entries {
		var c claim
		if name := entry.Name(); name[0] > '9' {
			continue
		} else if _, err := fmt.Sscanf(name, "%d-%d-%d-", &c.pid, &c.memory, &c.threads); err != nil {
			continue
		}
		path := filepath.Join(q.dir, entry.Name())
		if unlock, free := store.TryLock(strings.TrimSuffix(path, store.LockSuffix)); free {
			unlock()
			_ = os.Remove(path)
		} else {
			claims = append(claims, c)
		}
	}
	return claims
}
