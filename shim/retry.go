package shim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nvshim/patches"
	"nvshim/shim/args"
	"nvshim/shim/diagnose"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
	"nvshim/toolchains"
)

// maxRetries bounds the attempts that follow a failed one.
const maxRetries = 8

// firstPlan plans the call, and checks any lowering that the plan rests on.
func (c *Compile) firstPlan() (*attempt, error) {
	a, err := c.plan(c.repairs)
	if err != nil {
		return nil, err
	}
	return c.verify(a)
}

// tryUntilDone returns the attempt that succeeded, or else the one whose error
// the user must act on.
func (c *Compile) tryUntilDone(first *attempt) (*attempt, error) {
	if learned := c.withLessons(first); learned != nil {
		if err := c.run(learned); err != nil || learned.OK() || learned.Interrupted {
			return learned, err
		}
	}
	failed, err := c.repair(first)
	if err != nil || failed.OK() || failed.Interrupted || !first.Optional {
		return failed, err
	}
	// The code may not compile for an architecture that nvshim brought in.
	repairs := first.repairs
	repairs.AsAsked = true
	asked, err := c.plan(repairs)
	if err == nil {
		asked, err = c.verify(asked)
	}
	if err == nil {
		asked, err = c.repair(asked)
	}
	if err != nil || !asked.OK() && !asked.Interrupted {
		return failed, nil //nolint:nilerr // the first failure is the one to show
	}
	asked.Changes = append(asked.Changes, toolchains.Change{
		ID: "no-kernel-image", Warning: true, Text: "some code does not compile for the target GPUs, and was built only as the build asked",
	})
	return asked, nil
}

// withLessons plans the call with the repairs that the build's other files needed.
func (c *Compile) withLessons(first *attempt) *attempt {
	repairs := first.repairs
	for _, lesson := range c.journal.Lessons() {
		catalogue, _ := c.catalogue()
		kind := catalogue.Find(lesson.ID)
		if kind == nil || lesson.NVCC != c.isNVCC() || lesson.Index >= len(kind.Retries) || repairs.Has(lesson.ID, lesson.Index) {
			continue
		}
		if retry := kind.Retries[lesson.Index]; len(c.line.Sources()) > 0 && retry.When.Holds(c.facts(first.Plan)) {
			repairs.Fixes = append(repairs.Fixes, rules.Fix{ID: lesson.ID, Index: lesson.Index, Retry: retry})
		}
	}
	if len(repairs.Fixes) == 0 {
		return nil
	}
	learned, _ := c.plan(repairs)
	return learned
}

// repair runs an attempt, and then one more for as long as its failure suggests something new.
func (c *Compile) repair(a *attempt) (*attempt, error) {
	if err := c.run(a); err != nil {
		return nil, err
	}
	shown := a
	for range maxRetries {
		if a.OK() && !c.willFailToLink(a) || a.Interrupted || a.Signal != 0 {
			return a, nil
		}
		repairs, symptoms, err := c.nextRepairs(a)
		if err != nil {
			return nil, err
		}
		next, err := c.plan(repairs)
		if err != nil || slices.Equal(next.Line.Words(), a.Line.Words()) {
			break
		}
		if err := c.run(next); err != nil {
			return nil, err
		}
		// A retry that cured nothing would only confuse.
		lines := linesOf(next.Result)
		if shown.OK() && !next.OK() && !next.Interrupted {
			return shown, c.run(shown) // the failed retry has removed its output
		}
		if a = next; slices.ContainsFunc(symptoms, func(line string) bool { return !slices.Contains(lines, line) }) || a.OK() || a.Interrupted {
			shown = a
		}
	}
	return shown, nil
}

func (c *Compile) willFailToLink(a *attempt) bool {
	return !c.isNVCC() && strings.Contains(a.Text(), undeclaredInC)
}

// maxLinesSearched bounds the work for a compile with endless errors, whose causes come first.
const maxLinesSearched = 2000

// linesOf returns the lines of a compile's output that may hold a symptom.
func linesOf(result *launch.Result) []string {
	var lines []string
	for scanner := result.Lines(); len(lines) < maxLinesSearched && scanner.Scan(); {
		if line := patches.Normalize(scanner.Text()); !isChatter(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// isChatter reports whether a line belongs to one of gcc's or nvcc's warnings, of which there can be thousands.
func isChatter(line string) bool {
	quoted := strings.TrimLeft(line, " 0123456789")
	isWarning := strings.Contains(line, ": warning") && !strings.Contains(line, undeclaredInC)
	return isWarning || quoted == "" || strings.HasPrefix(quoted, "from ") || strings.HasPrefix(quoted, "^") ||
		strings.HasPrefix(line, "In file included from ") || strings.HasPrefix(quoted, "|") && strings.Trim(quoted, "| ^~") == ""
}

// undeclaredInC is a mere warning up to gcc 13, though the link will fail.
const undeclaredInC = "implicit declaration of function"

// nextRepairs returns the repairs for the next attempt, and the lines that call for the new ones.
func (c *Compile) nextRepairs(a *attempt) (repairs rules.Repairs, symptoms []string, err error) {
	catalogue, err := c.catalogue()
	if err != nil {
		return repairs, nil, err
	}
	repairs = a.repairs
	repairs.Fixes = slices.Clone(repairs.Fixes)
	lines, facts := linesOf(a.Result), c.facts(a.Plan)
	if line, missing := c.missesCUDAHeader(lines); missing && !repairs.SupplyHeaders {
		repairs.SupplyHeaders = true
		return repairs, []string{line}, nil
	}
	for _, kind := range catalogue {
		for i, retry := range kind.Retries {
			taken := repairs.Has(kind.ID, i)
			if taken && retry.Action == "" || !kind.When.Holds(facts) || !retry.When.Holds(facts) {
				continue
			}
			line, shows := patches.Evidence(kind.SymptomsOf(retry), lines)
			if !shows {
				continue
			}
			if !retry.Quiet {
				symptoms = append(symptoms, line)
			}
			c.act(retry.Action, a, line, &repairs)
			if !taken {
				repairs.Fixes = append(repairs.Fixes, rules.Fix{ID: kind.ID, Index: i, Retry: retry})
			}
		}
	}
	return repairs, symptoms, nil
}

// missesCUDAHeader finds a host compiler's complaint of a header that the view has.
func (c *Compile) missesCUDAHeader(lines []string) (string, bool) {
	if c.isNVCC() {
		return "", false
	}
	missing := regexp.MustCompile(`error: '?([^ ':]+)(?:: No such file|' file not found)|Cannot open include file: '([^']+)'`)
	for _, line := range lines {
		if match := missing.FindStringSubmatch(line); match != nil {
			header := match[1] + match[2]
			return line, c.machine.Exists(c.setup.View.Include(), header) || c.machine.Exists(c.setup.View.CCCL(), header)
		}
	}
	return "", false
}

// act carries out a retry that is written in Go. line is its symptom.
func (c *Compile) act(action string, a *attempt, line string, repairs *rules.Repairs) {
	switch {
	case !c.isNVCC():
	case action == patches.OtherHost:
		if older, found := c.setup.Toolkit.OlderHost(a.Host, c.machine.prober().Hosts()); found {
			repairs.Host = &older
		}
	case action == patches.ArchSuffix:
		repairs.Suffixed = slices.Concat(repairs.Suffixed, blamedArchs(line, a.Plan))
	case action == patches.DropFailingArch:
		for _, number := range blamedArchs(line, a.Plan) {
			if !a.NeededBy(c.setup.Target.GPUs, number) {
				repairs.Rejected = append(slices.Clip(repairs.Rejected), number)
			}
		}
	}
}

// blamedArchs returns the architecture that ptxas's complaint is about. ptxas
// names none when there is only one.
func blamedArchs(line string, plan rules.Plan) []int {
	if match := regexp.MustCompile(`\.compute_(\d+)|\.target 'sm_(\d+)`).FindStringSubmatch(line); match != nil {
		number, _ := strconv.Atoi(match[1] + match[2])
		return []int{number}
	}
	if archs := plan.Virtuals(); len(archs) == 1 {
		return []int{archs[0].Number}
	}
	return nil
}

// advise follows the compiler's error with its root cause, where the catalogue knows it.
func (c *Compile) advise(a *attempt) []toolchains.Problem {
	catalogue, _ := c.catalogue()
	findings, _ := diagnose.Log(a.Output(), catalogue)
	// Callers parse what -E prints.
	if a.Interrupted || a.Phase == args.Preprocess || len(findings) == 0 || catalogue.Find(findings[0].ID).FollowOn {
		return nil
	}
	problem := toolchains.Problem{ID: findings[0].ID, Cause: findings[0].Cause, Cure: findings[0].Cure}
	Say("%s", problem.Labelled())
	return []toolchains.Problem{problem}
}
