package install

import "os/exec"

// tieToParent has nothing to do: Windows refuses to rename a folder that a
// process works in, so no later install can mix with what a stray tool writes.
func tieToParent(*exec.Cmd) {}
