package shim

import (
	"errors"
	"os"
	"slices"
	"sync"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/shim/caching"
	"nvshim/shim/journal"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/setup"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/store"
)

// Compile is one call of a compiler.
type Compile struct {
	setup   *setup.Setup
	machine machine
	journal journal.Journal

	program string // the real compiler
	words   []string
	dialect args.Dialect
	line    args.Line
	// straight is set for a host compile that involves no CUDA.
	straight bool
	repairs  rules.Repairs // what the first attempt starts with

	cache      caching.Tool
	staleCache bool // cache cannot be trusted with this compiler
	frontCache string
	stdin      *os.File
	catalogue  func() (patches.Catalogue, error)
	verified   []rules.Lowering
	spilled    []string // options files to remove
}

// NewCompile reads a call of the compiler called name. key is its stand-in's
// name in the view.
func NewCompile(s store.Store, chosen *setup.Setup, env environ.Env, name, key string, words []string) (*Compile, error) {
	c := &Compile{
		setup: chosen, machine: machine{s, env}, journal: journal.Current(env), words: words,
		catalogue: sync.OnceValues(chosen.Catalogue),
	}
	var err error
	if name == "nvcc" {
		c.program, c.dialect = chosen.View.Tool("nvcc"), args.NVCC
		if c.line, err = args.ParseNVCC(words, env); err != nil {
			return nil, err
		}
		return c, c.findCache()
	}
	if c.program, c.dialect = chosen.Drivers[key], args.GCC; c.program == "" {
		if c.program, err = nextOnPath(name, env); err != nil {
			return nil, err
		}
	}
	if IsLinkerName(name) {
		c.straight = true
		return c, nil
	}
	if name == "cl" {
		c.dialect = args.CL
	}
	// A line that cannot be read is for the compiler to judge.
	c.line, err = args.Parse(c.dialect, words)
	switch {
	case err != nil || c.dialect.Phase(c.line) == args.Query:
		c.straight = true
	case rules.NamesCUDA(c.dialect, c.machine, c.line):
	case includesCUDA(c.dialect, c.line):
		c.repairs.SupplyHeaders = chosen.SystemHeaders
	default:
		c.straight = true
	}
	if c.straight {
		return c, nil
	}
	return c, c.findCache()
}

func (c *Compile) isNVCC() bool { return c.dialect == args.NVCC }

func (c *Compile) command(line args.Line) launch.Command {
	env := childEnv(c.promptFor(line), c.program)
	if c.isNVCC() {
		env = env.Without(args.FlagVariables...)
	}
	return launch.Command{Path: c.program, Args: c.wordsFor(line), Env: env, Stdin: c.stdin}
}

// Run compiles, and reports what it changed. It may not return.
func (c *Compile) Run() (launch.Status, error) {
	if c.straight {
		return launch.Status{}, handOver("", c.program, c.words, c.promptFor(nil))
	}
	defer c.removeSpilled()
	if c.declinesFrontCache() {
		return launch.Status{Code: 1}, nil
	}
	if unlock, err := store.Share(store.InUse(string(c.setup.View))); err == nil {
		defer unlock()
	}
	a, err := c.firstPlan()
	if err == nil && !c.canRepeat(a.Plan) {
		return c.runOnce(a)
	}
	if err == nil && slices.Contains(c.line.Values(args.Input), "-") {
		c.stdin, err = launch.SpoolStdin()
	}
	if err == nil {
		a, err = c.tryUntilDone(a)
	}
	if problem, ok := errors.AsType[*toolchains.Problem](err); ok {
		c.report(journal.Compile{Problems: []toolchains.Problem{*problem}})
	}
	if err != nil {
		return launch.Status{}, err
	}
	return a.Status, c.finish(a)
}
