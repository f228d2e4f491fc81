package shim

import (
	"nvshim/toolchains"
)

// Explanation is what a call would do.
type Explanation struct {
	Command []string            `json:"command"`
	Changes []toolchains.Change `json:"changes"`
}

// Explain plans the first attempt without running it.
func (c *Compile) Explain() (Explanation, error) {
	if c.straight {
		return Explanation{Command: append([]string{c.program}, c.words...)}, nil
	}
	a, err := c.firstPlan()
	if err != nil {
		return Explanation{}, err
	}
	return Explanation{append([]string{c.program}, a.Line.Words()...), append(a.Changes, c.speedUp(a)...)}, nil
}
