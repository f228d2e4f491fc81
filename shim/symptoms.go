package shim

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"nvshim/patches"
	"nvshim/shim/diagnose"
	"nvshim/shim/launch"
	"nvshim/shim/rules"
)

func (c *Compile) willFailToLink(a *attempt) bool {
	return !c.isNVCC() && strings.Contains(a.Text(), undeclaredInC)
}

// maxLinesSearched bounds the work for a compile with endless errors, whose causes come first.
const maxLinesSearched = 2000

// linesOf returns the lines of a compile's output that may hold a symptom.
func linesOf(result *launch.Result) []string {
	var lines []string
	for scanner := result.Lines(); len(lines) < maxLinesSearched && scanner.Scan(); {
		if line := diagnose.Clean(scanner.Bytes()); !isChatter(line) {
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
