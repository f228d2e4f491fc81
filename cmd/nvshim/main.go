// Command nvshim makes CUDA source builds succeed. Called by a compiler's name,
// it is that compiler, and never reaches main: see package dispatch.
package main

import (
	"errors"
	"os"

	"nvshim/cmd/nvshim/internal/dispatch"
	"nvshim/shim/launch"
)

func main() {
	err := newApp().Run(os.Args)
	if status, ok := errors.AsType[exit](err); ok {
		launch.Status(status).Exit()
	} else if err != nil {
		dispatch.Report(err).Exit()
	}
}

// exit is the error of a command that has said what it has to, and ends so.
type exit launch.Status

// errFailed ends a command whose output shows a failure.
var errFailed = exit{Code: dispatch.ExitFailure}

func (exit) Error() string { return "exit" }
