package shim

import (
	"errors"
	"os"

	"nvshim/shim/args"
	"nvshim/shim/launch"
)

// wordsFor returns the compiler's arguments, by way of an options file if the
// system would refuse so long a line.
func (c *Compile) wordsFor(line args.Line) []string {
	words := line.Words()
	if launch.Fits(c.program, words) {
		return words
	}
	// If no file can be made, the system's own refusal tells the user what is wrong.
	file, err := os.CreateTemp("", "nvshim-*.rsp")
	if err != nil {
		return words
	}
	c.spilled = append(c.spilled, file.Name())
	text, short := args.Spill(c.dialect, line, file.Name())
	if _, err = file.Write(text); errors.Join(err, file.Close()) != nil {
		return words
	}
	return short
}

func (c *Compile) removeSpilled() {
	for _, path := range c.spilled {
		_ = os.Remove(path)
	}
}
