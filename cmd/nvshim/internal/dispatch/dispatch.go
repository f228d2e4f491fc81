// Package dispatch makes the program a compiler when it is called by one's name.
// Importing it is enough: it does so as it is initialised, which comes before
// urfave/cli's initialisation and spares each compile the time of that.
package dispatch

import (
	"errors"
	"os"

	"nvshim/shim"
	"nvshim/shim/launch"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

func init() {
	if name := environ.ProgramName(os.Args[0]); shim.IsCompilerName(name) || shim.IsLinkerName(name) {
		status, err := shim.StandIn(name, launch.Arguments())
		if err != nil {
			status = Report(err)
		}
		status.Exit()
	}
}

// The exit codes of nvshim's own failures.
const (
	ExitFailure  = 1
	ExitBadInput = 2
)

// Report prints an error, and returns how the program should end.
func Report(err error) launch.Status {
	problem, ok := errors.AsType[*toolchains.Problem](err)
	if !ok {
		problem = &toolchains.Problem{Cause: err.Error()}
	}
	shim.Say("%s", problem.Labelled())
	if problem.BadInput {
		return launch.Status{Code: ExitBadInput}
	}
	return launch.Status{Code: ExitFailure}
}
