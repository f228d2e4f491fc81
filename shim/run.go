package shim

import "nvshim/shim/launch"

// run runs one attempt and holds its output back.
func (c *Compile) run(a *attempt) (err error) {
	a.Result, err = launch.Capture(c.command(a.Line))
	return err
}
