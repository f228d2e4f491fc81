package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"nvshim/shim/launch"
)

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

type colour string

const (
	bold   colour = "1"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// paint colours text for standard output, if that is a terminal that wants it.
func paint(c colour, text string) string {
	if os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !launch.IsTerminal(os.Stdout) {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// printTable aligns rows, whose cells may be painted, behind indent.
func printTable(indent string, rows [][]string) {
	width := func(cell string) int {
		if _, painted, ok := strings.Cut(cell, "\x1b["); ok {
			_, text, _ := strings.Cut(painted, "m")
			cell = strings.TrimSuffix(text, "\x1b[0m")
		}
		return utf8.RuneCountInString(cell)
	}
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			widths[i] = max(widths[i], width(cell))
		}
	}
	for _, row := range rows {
		line := indent
		for i, cell := range row {
			line += cell + strings.Repeat(" ", max(0, widths[i]-width(cell))+2)
		}
		fmt.Println(strings.TrimRight(line, " "))
	}
}

// printSection prints a heading, and below it rows or else a word for their absence.
func printSection(heading string, rows [][]string, none string) {
	fmt.Println(paint(bold, heading))
	if len(rows) == 0 {
		rows = [][]string{{none}}
	}
	printTable("  ", rows)
}
