package main

import (
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"nvshim/toolchains"
)

// version is set by the Makefile.
var version string

func newApp() *cli.App {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	app := &cli.App{
		Name:    "nvshim",
		Usage:   "make CUDA source builds succeed",
		Version: version,
		Description: `Put "nvshim run --" before a build:

   nvshim run -- cargo build
   nvshim run --gpus 8.6 -- pip install --no-build-isolation .

Called as nvcc, cl, c++, g++, cc or gcc, nvshim is that compiler.`,
		Commands: []*cli.Command{
			runCommand(),
			envCommand(),
			whichCommand(),
			explainCommand(),
			doctorCommand(),
			diagnoseCommand(),
			inspectCommand(),
			toolchainsCommand(),
			patchesCommand(),
			cleanCommand(),
			completionCommand(),
		},
		Action: func(c *cli.Context) error {
			if c.NArg() > 0 {
				return usageError(c, "there is no command %q", c.Args().First())
			}
			return cli.ShowAppHelp(c)
		},
		OnUsageError:   onUsageError,
		ExitErrHandler: func(*cli.Context, error) {},
	}
	handleUsageErrors(app.Commands)
	return app
}

func handleUsageErrors(commands []*cli.Command) {
	for _, command := range commands {
		// Otherwise a build's command could not be called "h" or "help".
		command.OnUsageError, command.HideHelpCommand = onUsageError, true
		handleUsageErrors(command.Subcommands)
	}
}

func onUsageError(c *cli.Context, err error, _ bool) error { return usageError(c, "%v", err) }

func usageError(c *cli.Context, format string, values ...any) error {
	return &toolchains.Problem{
		Cause:    fmt.Sprintf(format, values...),
		Cure:     fmt.Sprintf("See `%s --help`.", strings.TrimSpace(c.Command.HelpName)),
		BadInput: true,
	}
}

// operands returns a command's arguments, of which it takes from least to most.
// Unlike urfave/cli, it also takes options that follow them.
func operands(c *cli.Context, least, most int) ([]string, error) {
	var words []string
	for rest := c.Args().Slice(); len(rest) > 0; rest = rest[1:] {
		name, value, joined := strings.Cut(strings.TrimLeft(rest[0], "-"), "=")
		if !strings.HasPrefix(rest[0], "--") {
			words = append(words, rest[0])
			continue
		}
		if _, isSwitch := c.Value(name).(bool); isSwitch && !joined {
			value = "true"
		} else if !joined && len(rest) > 1 {
			value, rest = rest[1], rest[1:]
		}
		if err := c.Set(name, value); err != nil {
			return nil, usageError(c, "%v", err)
		}
	}
	if len(words) < least {
		return nil, usageError(c, "%s needs %s", c.Command.Name, c.Command.ArgsUsage)
	}
	if len(words) > most {
		return nil, usageError(c, "%s does not take %q", c.Command.Name, words[most])
	}
	return words, nil
}
