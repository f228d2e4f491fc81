// Package probe learns what is installed. It runs each tool once, and trusts
// the answer for as long as stat says that the files are the same.
package probe

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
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

func submatch(pattern, text string) string {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
