// Command nvshim makes CUDA source builds succeed. Called by a compiler's name,
// it is that compiler.
package main

import (
	"errors"
	"os"

	"nvshim/shim"
	"nvshim/shim/launch"
	"nvshim/toolchains"
	"nvshim/toolchains/environ"
)

const (
	exitFailure  = 1
	exitBadInput = 2
)

func main() {
	var status launch.Status
	var err error
	// A compiler's arguments never go near the option parser.
	if name := environ.ProgramName(os.Args[0]); shim.IsCompilerName(name) || shim.IsLinkerName(name) {
		status, err = shim.StandIn(name, launch.Arguments())
	} else {
		err = newApp().Run(os.Args)
	}
	if err != nil {
		status = report(err)
	}
	status.Exit()
}

// exit is the error of a command that has said what it has to, and ends so.
type exit launch.Status

func (exit) Error() string { return "exit" }

func report(err error) launch.Status {
	if status, ok := errors.AsType[exit](err); ok {
		return launch.Status(status)
	}
	problem, ok := errors.AsType[*toolchains.Problem](err)
	if !ok {
		problem = &toolchains.Problem{Cause: err.Error()}
	}
	shim.Say("%s", problem.Labelled())
	if problem.BadInput {
		return launch.Status{Code: exitBadInput}
	}
	return launch.Status{Code: exitFailure}
}
