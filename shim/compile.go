package shim

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/shim/caching"
	"nvshim/shim/journal"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/shim/setup"
	"nvshim/shim/sources"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
	"nvshim/toolchains/probe"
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

// attempt is a plan, and in time its result.
type attempt struct {
	rules.Plan
	*launch.Result
	repairs rules.Repairs
	copy    sources.Copy
	aliases [][2]string // see caching.Wrapped
}

func (c *Compile) plan(repairs rules.Repairs) (*attempt, error) {
	a := &attempt{repairs: repairs}
	var err error
	if c.isNVCC() {
		a.Plan, err = rules.ForNVCC(&c.setup.Build, c.machine, c.line, repairs)
	} else {
		a.Plan = rules.ForHost(c.dialect, &c.setup.Build, c.machine, c.line, repairs)
	}
	if err != nil {
		return nil, err
	}
	if err := c.patchSources(a); err != nil {
		return nil, err
	}
	return a, nil
}

func (c *Compile) facts(plan rules.Plan) patches.Facts {
	facts := patches.FactsOf(c.setup.Toolkit, plan.Host, runtime.GOOS)
	if facts.Tool = "host"; !c.isNVCC() {
		return facts
	}
	facts.Tool, facts.Arch = "nvcc", c.setup.Toolkit.DefaultArch().Version()
	if archs := plan.Virtuals(); len(archs) > 0 {
		facts.Arch = archs[0].Version()
	}
	return facts
}

// patchSources sends the attempt to a patched copy of its project, if a patch knows it.
func (c *Compile) patchSources(a *attempt) error {
	for _, source := range a.Line.Sources() {
		if a.copy.Dir != "" {
			break
		}
		root, found := sources.RootOf(source, c.setup.Markers)
		if !found {
			continue
		}
		var err error
		if a.copy, err = sources.Patch(c.machine.store, c.setup.View, root, c.facts(a.Plan), c.catalogue); err != nil {
			return err
		}
		a.Plan = a.UseCopy(a.copy.Counterpart)
		a.Changes = append(a.Changes, a.copy.Changes...)
	}
	return nil
}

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

// canRepeat reports whether a first attempt could be thrown away unseen.
func (c *Compile) canRepeat(plan rules.Plan) bool {
	isPipe := func(input string) bool {
		return strings.HasPrefix(input, "/dev/fd/") || strings.HasPrefix(input, "/proc/") || input == "/dev/stdin"
	}
	isProbe := plan.Line.Has("-v") && plan.Phase == args.Link && !slices.ContainsFunc(plan.Line.Values(args.Input), func(input string) bool { return c.machine.Exists(input) })
	return plan.Phase != args.Query && !isProbe && !plan.Line.Has("-dryrun", "-run", "-clean") &&
		!slices.ContainsFunc(plan.Line.Values(args.Input), isPipe)
}

func (c *Compile) runOnce(a *attempt) (launch.Status, error) {
	command := c.command(a.Line)
	if a.Line.Has("-run") {
		// The program that nvcc runs belongs to the build.
		command.Env = command.Env.Without(probe.CallersVariable)
	}
	if len(a.Changes) > 0 {
		c.report(journal.Compile{Changes: a.Changes})
	}
	if a.Line.Has("-code-ls") && c.machine.env.Get("CARGO_PKG_NAME") != "" {
		return c.listCodeForCargo(command)
	}
	if len(c.spilled) > 0 {
		return launch.Build(command)
	}
	return launch.Status{}, launch.Replace(command)
}

// listCodeForCargo adds the target GPUs that are too new to --list-gpu-code.
// bindgen_cuda stops at one that is missing, though nvshim may be able to serve it.
func (c *Compile) listCodeForCargo(command launch.Command) (launch.Status, error) {
	status, err := launch.Build(command)
	for _, gpu := range c.setup.Target.GPUs {
		if status.OK() && !c.setup.Toolkit.Supports(gpu) && !c.setup.Toolkit.Dropped(gpu) {
			_, _ = os.Stdout.WriteString(gpu.String() + "\n")
		}
	}
	return status, err
}

// Explanation is what a call would do.
type Explanation struct {
	Command []string            `json:"command"`
	Changes []toolchains.Change `json:"changes"`
}

// Explain plans the first attempt without running it.
func (c *Compile) Explain() (Explanation, error) {
	if c.straight {
		return Explanation{Command: append([]string{c.program}, c.words...)}, nil
	}
	a, err := c.firstPlan()
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{append([]string{c.program}, a.Line.Words()...), append(a.Changes, c.speedChanges(a.Plan)...)}, nil
}
