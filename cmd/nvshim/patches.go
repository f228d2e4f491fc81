package main

import (
	"cmp"
	"fmt"
	"math"

	"github.com/urfave/cli/v2"

	"nvshim/patches"
	"nvshim/shim/setup"
)

func patchesCommand() *cli.Command {
	flags := append(optionFlags("patches"), jsonFlag())
	return &cli.Command{
		Name:   "patches",
		Usage:  "show and test the repairs that nvshim knows",
		Flags:  flags,
		Action: listPatches,
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "list every kind of failure", Flags: flags, Action: listPatches},
			{Name: "show", Usage: "print one kind's file", ArgsUsage: "ID", Flags: flags, Action: showPatch},
			{
				Name: "test", Usage: "check patches against their own examples", ArgsUsage: "[ID...]", Flags: flags, Action: testPatches,
				Description: "nvshim patches test --patches ./my-patches",
			},
		},
	}
}

// selectedKinds returns the kinds that the operands name, or all.
func selectedKinds(c *cli.Context, least, most int) (patches.Catalogue, error) {
	ids, err := operands(c, least, most)
	if err != nil {
		return nil, err
	}
	catalogue, err := patches.Load(environment(c).Get(setup.PatchesOption))
	if err != nil || len(ids) == 0 {
		return catalogue, err
	}
	selected := make(patches.Catalogue, len(ids))
	for i, id := range ids {
		if selected[i] = catalogue.Find(id); selected[i] == nil {
			return nil, usageError(c, "no repair is called %q; `nvshim patches list` shows them", id)
		}
	}
	return selected, nil
}

func listPatches(c *cli.Context) error {
	kinds, err := selectedKinds(c, 0, 0)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(kinds)
	}
	var rows [][]string
	for _, kind := range kinds {
		action := "advice"
		if kind.Repair != "" || len(kind.Files)+len(kind.Retries) > 0 {
			action = "repair"
		}
		rows = append(rows, []string{kind.ID, action, kind.Title})
	}
	printTable("", rows)
	return nil
}

func showPatch(c *cli.Context) error {
	kinds, err := selectedKinds(c, 1, 1)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		return printJSON(kinds[0])
	}
	fmt.Printf("# %s (%s)\n%s", kinds[0].ID, kinds[0].Origin, kinds[0].Text)
	return nil
}

func testPatches(c *cli.Context) (err error) {
	kinds, err := selectedKinds(c, 0, math.MaxInt)
	if err != nil {
		return err
	}
	type result struct {
		ID       string `json:"id"`
		Examples int    `json:"examples"`
		Failure  string `json:"failure,omitempty"`
	}
	results := []result{}
	var rows [][]string
	for _, kind := range kinds {
		if len(kind.Examples) == 0 && kind.Origin == patches.BuiltIn && c.NArg() == 0 {
			continue
		}
		r := result{ID: kind.ID, Examples: len(kind.Examples)}
		row := []string{paint(green, "ok"), kind.ID, fmt.Sprint("examples: ", r.Examples)}
		if failure := kind.CheckExamples(); failure != nil {
			r.Failure, err = failure.Error(), errFailed
			row = []string{paint(red, "FAIL"), kind.ID, r.Failure}
		}
		results, rows = append(results, r), append(rows, row)
	}
	if c.Bool("json") {
		return cmp.Or(printJSON(results), err)
	}
	printTable("", rows)
	return err
}
