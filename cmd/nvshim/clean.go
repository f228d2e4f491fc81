package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"nvshim/shim/clean"
	"nvshim/toolchains/store"
)

func cleanCommand() *cli.Command {
	return &cli.Command{
		Name:  "clean",
		Usage: "remove views that are no longer used",
		Description: `A view stays while a build is running in it, while a build folder refers
to it, and once "which" or "env" has handed out its path. Installed toolchains stay.`,
		Flags: []cli.Flag{jsonFlag(), &cli.BoolFlag{Name: "all", Usage: "remove every view that no running build uses"}},
		Action: func(c *cli.Context) error {
			if _, err := operands(c, 0, 0); err != nil {
				return err
			}
			s, err := store.Open()
			if err != nil {
				return err
			}
			report, err := clean.Run(s, c.Bool("all"))
			if err != nil {
				return err
			}
			if c.Bool("json") {
				return printJSON(report)
			}
			fmt.Printf("views removed: %d (%d MB); kept: %d\n", len(report.Removed), report.Bytes/1e6, len(report.Kept))
			return nil
		},
	}
}
