package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/patches"
	"nvshim/shim/diagnose"
	"nvshim/shim/launch"
	"nvshim/shim/setup"
	"nvshim/toolchains"
)

func diagnoseCommand() *cli.Command {
	return &cli.Command{
		Name:      "diagnose",
		Usage:     "name the cause in a failed build's log",
		ArgsUsage: "[LOG|-]",
		Description: `Exits 0 if it finds a cause, and 1 if not.

   nvshim diagnose build.log
   pip install -v . 2>&1 | nvshim diagnose`,
		Flags:  append(optionFlags("patches"), jsonFlag()),
		Action: diagnoseLog,
	}
}

func diagnoseLog(c *cli.Context) error {
	paths, err := operands(c, 0, 1)
	if err != nil {
		return err
	}
	if len(paths) == 0 && launch.IsTerminal(os.Stdin) {
		return usageError(c, "diagnose needs a log: name its file, or pipe it in")
	}
	catalogue, err := patches.Load(environment(c).Get(setup.PatchesOption))
	if err != nil {
		return err
	}
	findings, err := readFindings(append(paths, "-")[0], catalogue)
	if err != nil {
		return err
	}
	report := struct {
		Cause  *diagnose.Finding  `json:"cause"`
		Others []diagnose.Finding `json:"others"`
	}{Others: []diagnose.Finding{}}
	if len(findings) > 0 {
		report.Cause, report.Others = &findings[0], findings[1:]
	} else {
		err = errFailed
	}
	if c.Bool("json") {
		return cmp.Or(printJSON(report), err)
	}
	printFindings(report.Cause, report.Others)
	return err
}

func readFindings(path string, catalogue patches.Catalogue) (findings []diagnose.Finding, err error) {
	log, name := os.Stdin, "standard input"
	if path != "-" {
		name = path
		log, err = os.Open(path)
	}
	if err == nil {
		defer log.Close()
		findings, err = diagnose.Log(log, catalogue)
	}
	if system, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &toolchains.Problem{Cause: fmt.Sprintf("cannot read %s: %v", name, system.Err), BadInput: true}
	}
	return findings, err
}

func printFindings(cause *diagnose.Finding, others []diagnose.Finding) {
	if cause == nil {
		fmt.Println("nvshim: no known cause")
		fmt.Println("The log's first error is the place to start. If it shows none, capture standard error too (2>&1), with pip -v or cargo -vv.")
		return
	}
	fmt.Printf("nvshim: %s [%s]\n", paint(bold, cause.Title), cause.ID)
	var rows [][]string
	add := func(label, text string) {
		for line := range strings.Lines(text) {
			rows, label = append(rows, []string{label, strings.TrimSpace(line)}), ""
		}
	}
	add(fmt.Sprint("line ", cause.Line), paint(red, cause.Evidence))
	add("cause", cause.Cause)
	if cause.Repair == "" {
		add("cure", cause.Cure)
	} else {
		add("run", paint(green, cause.Next))
		add("repair", cause.Repair)
		add("or else", cause.Cure)
	}
	printTable("  ", rows)
	if len(others) > 0 {
		rows = nil
		for _, other := range others {
			add(fmt.Sprint("line ", other.Line), fmt.Sprintf("%s [%s]", other.Title, other.ID))
		}
		fmt.Println()
		printSection("Also in the log, perhaps as a consequence", rows, "")
	}
}
