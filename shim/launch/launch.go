// Package launch runs compilers and builds so that signals, exit status,
// colours and inherited files behave as if nvshim were not in between.
package launch

import (
	"bufio"
	"io"
	"math"
	"os"
	"strings"

	"golang.org/x/term"

	"nvshim/toolchains/environ"
)

// Command is a program to run.
type Command struct {
	Path string
	Args []string // less the program's name
	Env  environ.Env
	// Stdin replaces the process's own, and is read from its start.
	Stdin *os.File
}

func (c Command) argv() []string { return append([]string{c.Path}, c.Args...) }

// Status is how a program ended.
type Status struct {
	Code   int
	Signal int // what killed it, or 0
	// Interrupted is set when nvshim itself was told to stop.
	Interrupted bool
	// Seconds is the processor time that it and its children used, and PeakMemory
	// the most that one of them held, in MiB.
	Seconds    float64
	PeakMemory int
}

// Killed reports whether the program, or one that it waited for, got SIGKILL.
func (s Status) Killed() bool { return s.Signal == 9 || s.Code == 128+9 }

// OK reports whether the program succeeded.
func (s Status) OK() bool { return s.Code == 0 && s.Signal == 0 }

// Result is a finished command and its output, which nobody has seen yet.
type Result struct {
	Status
	// stdout is nil when both streams lead to one place, and so share stderr.
	stdout, stderr *os.File
}

// Capture runs a command and holds its output back.
func Capture(command Command) (*Result, error) {
	result := &Result{}
	var err error
	if result.stderr, err = Scratch(); err != nil {
		return nil, err
	}
	errorSink, finish := colourPreserving(result.stderr)
	outputSink := errorSink
	if !sameDestination(os.Stdout, os.Stderr) {
		if result.stdout, err = Scratch(); err != nil {
			return nil, err
		}
		outputSink = result.stdout
	}
	stdin := os.Stdin
	if command.Stdin != nil {
		stdin = command.Stdin
		if _, err := stdin.Seek(0, io.SeekStart); err != nil {
			return nil, err
		}
	}
	result.Status, err = supervise(command, []*os.File{stdin, outputSink, errorSink}, compiler)
	finish()
	return result, err
}

// Build runs a whole build with the process's own streams.
func Build(command Command) (Status, error) {
	return supervise(command, []*os.File{os.Stdin, os.Stdout, os.Stderr}, build)
}

type role int

const (
	compiler role = iota // nothing that it starts is meant to outlive it
	build                // may use the terminal, and leave servers running
)

// IsTerminal reports whether file is a terminal or a console.
func IsTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func sameFile(a, b *os.File) bool {
	first, errA := a.Stat()
	second, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(first, second)
}

// SpoolStdin saves standard input, so that each attempt can read it.
func SpoolStdin() (*os.File, error) {
	file, err := Scratch()
	if err == nil {
		_, err = io.Copy(file, os.Stdin)
	}
	return file, err
}

// Output reads what the command printed: its errors, and then any other output.
func (r *Result) Output() io.Reader {
	var streams []io.Reader
	for _, file := range []*os.File{r.stderr, r.stdout} {
		if file != nil {
			streams = append(streams, io.NewSectionReader(file, 0, math.MaxInt64), strings.NewReader("\n"))
		}
	}
	return io.MultiReader(streams...)
}

// Lines scans Output. It stops at a line that no message could need.
func (r *Result) Lines() *bufio.Scanner {
	scanner := bufio.NewScanner(r.Output())
	scanner.Buffer(nil, 4<<20)
	return scanner
}

// Text returns the start of Output.
func (r *Result) Text() string {
	text, _ := io.ReadAll(io.LimitReader(r.Output(), 512<<10))
	return string(text)
}

// Show writes the output to the process's own streams, passing each through
// edit unless that is nil.
func (r *Result) Show(edit func(string) string) {
	for _, stream := range []struct{ from, to *os.File }{{r.stderr, os.Stderr}, {r.stdout, os.Stdout}} {
		if stream.from == nil {
			continue
		}
		size, _ := stream.from.Seek(0, io.SeekEnd)
		output := io.NewSectionReader(stream.from, 0, size)
		switch {
		case size == 0:
		case edit == nil:
			_, _ = io.Copy(stream.to, output)
		default:
			text, _ := io.ReadAll(output)
			_, _ = stream.to.WriteString(edit(string(text)))
		}
	}
}
