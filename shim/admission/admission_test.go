package admission

import (
	"os"
	"path/filepath"
	"testing"

	"nvshim/toolchains/store"
)

func testQueue(t *testing.T, available, resident int) Queue {
	return Queue{t.TempDir(), func() int { return available }, func([]int) map[int]int { return map[int]int{os.Getpid(): resident} }, 8}
}

func threadsFor(t *testing.T, q Queue, request Request) int {
	t.Helper()
	request.MinThreads = max(request.MinThreads, 1)
	slot, err := q.try(request, nil)
	if err != nil {
		t.Fatal(err)
	}
	if slot.Threads > 0 {
		t.Cleanup(slot.Release)
	}
	return slot.Threads
}

func TestMemoryBoundsCompilesAndThreads(t *testing.T) {
	q := testQueue(t, 4500, 0)
	for i, step := range []struct{ wanted, got int }{{3, 3}, {3, 1}, {1, 0}} {
		if got := threadsFor(t, q, Request{Memory: 1000, Threads: step.wanted}); got != step.got {
			t.Errorf("compile %d got %d threads, want %d", i, got, step.got)
		}
	}
}

func TestCoresBoundThreadsButNotCompiles(t *testing.T) {
	q := testQueue(t, 1<<20, 0)
	for i, want := range []int{6, 2, 1} {
		if got := threadsFor(t, q, Request{Memory: 1, Threads: 6}); got != want {
			t.Errorf("compile %d got %d threads, want %d", i, got, want)
		}
	}
}

func TestMemoryAlreadyHeldIsNotCountedTwice(t *testing.T) {
	q := testQueue(t, 1100, 900)
	if threadsFor(t, q, Request{Memory: 1000})+threadsFor(t, q, Request{Memory: 1000}) != 2 {
		t.Error("the second compile fits, but was made to wait")
	}
}

func TestAGiantRunsAloneAndAKilledCompileHoldsNothing(t *testing.T) {
	q := testQueue(t, 100, 0)
	if err := os.WriteFile(filepath.Join(q.dir, "1-9999-1-0"+store.LockSuffix), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if first, second := threadsFor(t, q, Request{Memory: 6000}), threadsFor(t, q, Request{Memory: 1}); first != 1 || second != 0 {
		t.Errorf("got %d and %d threads, want 1 and 0", first, second)
	}
}

func TestAloneKeepsOthersOut(t *testing.T) {
	q := testQueue(t, 1<<20, 0)
	alone := q.Admit(Request{Alone: true}, nil)
	during := threadsFor(t, q, Request{Memory: 1})
	alone.Release()
	if after := threadsFor(t, q, Request{Memory: 1}); during != 0 || after != 1 {
		t.Errorf("got %d threads during and %d after, want 0 and 1", during, after)
	}
}

func TestHistory(t *testing.T) {
	s := store.Store(t.TempDir())
	big := HistoryOf(s, "/tmp/first/src/big.cu", nil)
	big.Learn(big.Estimate(), 4000)
	big.Learn(big.Estimate(), 20) // a cache hit
	for source, want := range map[string]int{"/tmp/second/src/big.cu": 4500, "/tmp/second/src/next.cu": 4000, "/other/big.cu": usualMemory} {
		if got := HistoryOf(s, source, nil).Estimate(); got != want {
			t.Errorf("%s: got %d MiB, want %d", source, got, want)
		}
	}
}
