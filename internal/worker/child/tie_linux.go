package child

import (
	"os/exec"
	"syscall"
)

// Tie has the system kill a command when this process ends, however it ends.
func Tie(command *exec.Cmd) { command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// whenOrphaned has nothing to do, for the child is tied.
func whenOrphaned(int, func()) {}
