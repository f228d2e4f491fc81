package journal

import (
	"fmt"
	"slices"

	"nvshim/toolchains"
)

const (
	maxLinesPerKind = 3
	// Less time than this is not worth a line of advice.
	minSecondsToSave = 10
)

// Summarize returns the lines that end a run. changes hold for the whole build.
func Summarize(changes []toolchains.Change, compiles []Compile, succeeded bool) []string {
	var problems []toolchains.Problem
	var seconds, elsewhere float64
	for _, compile := range compiles {
		changes, problems = append(changes, compile.Changes...), append(problems, compile.Problems...)
		seconds, elsewhere = seconds+compile.Seconds, elsewhere+compile.Elsewhere
	}
	var ids []string
	byID := map[string][]toolchains.Change{}
	seen := map[toolchains.Change]bool{}
	for _, change := range changes {
		if change.Routine || seen[change] {
			continue
		}
		if seen[change] = true; byID[change.ID] == nil {
			ids = append(ids, change.ID)
		}
		byID[change.ID] = append(byID[change.ID], change)
	}
	var lines []string
	for _, id := range ids {
		left := 0
		for i, change := range byID[id] {
			if i < maxLinesPerKind || change.Warning && left == 0 {
				lines = append(lines, change.String())
			} else {
				left++
			}
		}
		if left > 0 {
			lines = append(lines, fmt.Sprintf("and %d more of that kind [%s]", left, id))
		}
	}
	if elsewhere >= minSecondsToSave && elsewhere > seconds/3 {
		lines = append(lines, fmt.Sprintf("about %.0f of %.0f s of compiling went on GPUs that are not the target; --arch native would save that", elsewhere, seconds))
	}
	// Build tools bury a compiler's last words. After one compile they are still in sight.
	if !succeeded && len(compiles) > 1 {
		for _, problem := range problems {
			if text := problem.Labelled(); !slices.Contains(lines, text) {
				lines = append(lines, text)
			}
		}
	}
	return lines
}
