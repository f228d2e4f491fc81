// Package journal carries notes from the compilers of one `nvshim run` to its
// summary, and from one compiler to the next.
package journal

import (
	"os"
	"path/filepath"
	"slices"

	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Variable names the journal of the run in progress.
const Variable = "NVSHIM_JOURNAL"

// ParentName is the store's folder of journals.
const ParentName = "runs"

// Journal is a journal's folder. The empty one ignores what is written to it.
type Journal string

// Compile is what one compiler call has to report.
type Compile struct {
	Failed   bool                 `json:",omitempty"`
	NVCC     bool                 `json:",omitempty"`
	Changes  []toolchains.Change  `json:",omitempty"`
	Problems []toolchains.Problem `json:",omitempty"`
	// Seconds is the processor time spent, and Elsewhere the part of it that went
	// on architectures of no target GPU.
	Seconds   float64 `json:",omitempty"`
	Elsewhere float64 `json:",omitempty"`
}

// Lesson names a retry that has cured a compile, and that later ones may start with.
type Lesson struct {
	ID    string
	Index int
	NVCC  bool
}

// Start makes a journal, which finish removes. A full cache disk does not stop a
// build: the journal is then the empty one.
func Start(s store.Store) (journal Journal, finish func()) {
	_ = os.MkdirAll(s.Path(ParentName), 0o700)
	dir, err := os.MkdirTemp(s.Path(ParentName), "")
	if err != nil {
		return "", func() {}
	}
	unlock, _ := store.Share(store.InUse(dir))
	return Journal(dir), func() {
		unlock()
		_ = os.RemoveAll(dir)
		_ = os.Remove(store.InUse(dir) + store.LockSuffix)
	}
}

// Current returns the journal of the run that env belongs to.
func Current(env environ.Env) Journal { return Journal(env.Get(Variable)) }

// Record adds a compile's report.
func (j Journal) Record(compile Compile) { j.add("compiles", compile) }

// Compiles returns all reports so far.
func (j Journal) Compiles() []Compile { return read[Compile](j, "compiles") }

// Teach offers a lesson to the build's later compiles.
func (j Journal) Teach(lesson Lesson) {
	if !slices.Contains(j.Lessons(), lesson) {
		j.add("lessons", lesson)
	}
}

// Lessons returns what earlier compiles have learned.
func (j Journal) Lessons() []Lesson { return read[Lesson](j, "lessons") }

func (j Journal) add(name string, entry any) {
	if j != "" {
		_ = store.Append(filepath.Join(string(j), name), entry) // a lost note must not fail a compile
	}
}

func read[T any](j Journal, name string) []T {
	if j == "" {
		return nil
	}
	return store.Entries[T](filepath.Join(string(j), name))
}
