package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"nvshim/shim/inspect"
)

// maxListed is how many rows of a long list are printed. --json has them all.
const maxListed = 10

func (r inspection) print(root string) {
	r.printFiles(root)
	if len(r.Kernels) > 0 {
		var rows [][]string
		for _, kernel := range r.Kernels {
			rows = append(rows, []string{strings.Join(kernel.Code, " "), printable(kernel.Name)})
		}
		fmt.Println()
		printSection("Kernels", shortened(rows, maxListed), "")
	}
	fmt.Println()
	if len(r.Verdicts) == 0 {
		fmt.Println("No target GPU is known. For a verdict, name one: --gpus 8.6")
		return
	}
	heading := "Runs, with an unknown driver"
	if !r.Target.Driver.IsZero() {
		heading = "Runs, with a driver for CUDA " + r.Target.Driver.String()
	}
	var rows [][]string
	for _, verdict := range r.Verdicts {
		rows = append(rows, []string{verdict.GPU.String(), answer(verdict), verdict.Reason})
		for _, detail := range r.details(root, verdict) {
			rows = append(rows, []string{"", "", detail[0]})
		}
	}
	printSection(heading, rows, "")
}

// printFiles puts the files that do not run first, since a long list is cut.
func (r inspection) printFiles(root string) {
	heading := []string{"File", "CUDA", "Machine code", "PTX"}
	for _, verdict := range r.Verdicts {
		heading = append(heading, verdict.GPU.String())
	}
	for i := range heading {
		heading[i] = paint(bold, heading[i])
	}
	var failing, passing [][]string
	for _, file := range r.Files {
		row := []string{relative(root, file.Path), "-", spelled(file.Code(inspect.MachineCode, inspect.LTO)), spelled(file.Code(inspect.PTX))}
		if release := file.Release(); !release.IsZero() {
			row[1] = release.String()
		}
		for _, verdict := range file.Verdicts {
			row = append(row, answer(verdict))
		}
		if slices.ContainsFunc(file.Verdicts, fallsShort) {
			failing = append(failing, row)
		} else {
			passing = append(passing, row)
		}
	}
	printTable("", slices.Concat([][]string{heading}, shortened(slices.Concat(failing, passing), 4*maxListed)))
}

// details gives a line to each group of gaps that share a file and a reason, and then the cure.
func (r inspection) details(root string, verdict inspect.Verdict) (lines [][]string) {
	type group struct{ file, reason string }
	counts := map[group]int{}
	for _, gap := range verdict.Gaps {
		counts[group{gap.File, gap.Reason}]++
	}
	for _, gap := range verdict.Gaps {
		key := group{gap.File, gap.Reason}
		if counts[key] == 0 || gap.Reason == verdict.Reason {
			continue
		}
		place := fmt.Sprint("module ", gap.Module)
		if len(r.Files) > 1 {
			place = relative(root, gap.File) + ", " + place
		}
		if gap.Kernel != "" {
			place += " (" + printable(inspect.PlainName(gap.Kernel)) + ")"
		}
		if counts[key] > 1 {
			place += fmt.Sprintf(" and %d more", counts[key]-1)
		}
		lines, counts[key] = append(lines, []string{place + ": " + gap.Reason}), 0
	}
	lines = shortened(lines, maxListed)
	for line := range strings.Lines(verdict.Cure) {
		lines = append(lines, []string{strings.TrimSpace(line)})
	}
	return lines
}

func shortened(rows [][]string, most int) [][]string {
	if len(rows) <= most {
		return rows
	}
	return append(rows[:most], []string{fmt.Sprintf("... and %d more, which --json lists", len(rows)-most)})
}

func answer(verdict inspect.Verdict) string {
	colours := map[inspect.Answer]colour{inspect.Yes: green, inspect.Partly: yellow, inspect.No: red}
	return paint(colours[verdict.Runs], string(verdict.Runs))
}

func spelled(images []inspect.Image) string {
	return cmp.Or(strings.Join(inspect.Spell(images), " "), "-")
}

// relative names a file within the folder or archive that the user named.
func relative(root, path string) string {
	if member, inside := strings.CutPrefix(path, root+"("); inside {
		return printable(strings.Replace(member, ")", "", 1))
	}
	if below, err := filepath.Rel(root, path); err == nil && below != "." {
		path = below
	}
	return printable(path)
}

// printable keeps a name that comes from a file from driving the terminal.
func printable(name string) string {
	if quoted := fmt.Sprintf("%q", name); strings.ReplaceAll(name, `\`, `\\`) != quoted[1:len(quoted)-1] {
		return quoted
	}
	return name
}
