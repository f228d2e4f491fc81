// Package probe learns what is installed. It runs each tool once, and trusts
// the answer for as long as stat says that the files are the same.
package probe

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// CallersVariable lists the compilers that nvshim has started on the way to
// this process. A stand-in that finds it set was called by one of them, and
// must hand over to a compiler that is not in the list.
const CallersVariable = "NVSHIM_CALLERS"

const (
	compilerTimeout = 60 * time.Second
	mainPackage     = "nvshim/cmd/nvshim"
)

// SystemRoot stands before the system folders that are searched. The variable
// keeps tests from seeing the real machine.
var SystemRoot = os.Getenv("NVSHIM_SYSTEM_ROOT")

// Prober looks at the machine as a process with the variables in Env sees it.
type Prober struct {
	Store store.Store
	Env   environ.Env
	// Seen collects the paths whose change could alter what was found.
	Seen store.Stamps
}

// IsNvshim reports whether path is this program or any other build of it.
func IsNvshim(path string) bool {
	if self, err := os.Executable(); err == nil && SameFile(self, path) {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	// Looking for build information in a program that has none takes a millisecond.
	start := make([]byte, 4096)
	if _, err := io.ReadFull(file, start); err != nil || !bytes.Contains(start, []byte("Go\x00\x00")) && !bytes.Contains(start, []byte("Go build ID")) {
		return false
	}
	info, err := buildinfo.Read(file)
	return err == nil && strings.TrimSuffix(info.Path, ".test") == mainPackage
}

// IsReal reports whether path is not nvshim.
func IsReal(path string) bool { return !IsNvshim(path) }

// IsCacheLink reports whether path is ccache or the like under a compiler's name.
func IsCacheLink(path string) bool {
	return IsLauncher(resolved(path))
}

// IsLauncher reports whether a program runs the compiler that follows it.
func IsLauncher(program string) bool {
	switch environ.ProgramName(program) {
	case "ccache", "sccache", "distcc", "icecc":
		return true
	}
	return false
}

func isCompiler(path string) bool { return !IsCacheLink(path) && IsReal(path) }

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// Exists reports whether the joined path leads anywhere.
func Exists(parts ...string) bool {
	_, err := os.Stat(filepath.Join(parts...))
	return err == nil
}

func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// children returns dir's entries whose names match a glob. Unlike in
// filepath.Glob, dir itself stays text.
func children(dir, glob string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if ok, _ := filepath.Match(glob, entry.Name()); ok {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// search is children for a folder that nobody named: it notes the folder as
// seen, and leaves out what another user could have put there.
func (p *Prober) search(dir, glob string) []string {
	p.Seen.Watch(dir)
	var paths []string
	for _, path := range children(dir, glob) {
		if trusted(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// output runs a tool and returns what it printed, even if it failed.
func (p *Prober) output(timeout time.Duration, stdin, program string, arguments ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, arguments...)
	// Where a name stands twice, the last one counts.
	command.Env = append(environ.Env(os.Environ()).Without("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"), p.Env...)
	command.Env = append(command.Env, "LC_ALL=C", CallersVariable+"="+program)
	command.Stdin = strings.NewReader(stdin)
	var printed bytes.Buffer
	command.Stdout, command.Stderr = &printed, &printed
	if err := command.Start(); err != nil {
		return "", err
	}
	// A process that is stuck in the driver cannot be killed, so do not wait for it.
	done := make(chan error, 1)
	go func() { done <- command.Wait() }()
	select {
	case err := <-done:
		if line, _, _ := strings.Cut(strings.TrimSpace(printed.String()), "\n"); err != nil && line != "" {
			err = fmt.Errorf("%w: %s", err, strings.TrimSpace(line))
		}
		return printed.String(), err
	case <-ctx.Done():
		_ = command.Process.Kill()
		return "", fmt.Errorf("no answer in %s", timeout)
	}
}

// inParallel returns learn's results for the items, in order.
func inParallel[In, Out any](items []In, learn func(In) Out) []Out {
	results := make([]Out, len(items))
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { results[i] = learn(item) })
	}
	group.Wait()
	return results
}
