package install

import (
	"os/exec"
	"syscall"
)

// tieToParent keeps a tool from writing on after nvshim, and with it the lock, is gone.
func tieToParent(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
