//go:build unix

package program

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const executable = "simrun"

func tryLock(file *os.File, mode lockMode) error {
	how := unix.LOCK_SH
	if mode == exclusive {
		how = unix.LOCK_EX
	}
	err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errLocked
	}
	return err
}

// Become replaces this process by the program, and returns only if that fails.
// The process keeps its id and its streams, so signals and the exit status need no forwarding.
func (p *Program) Become(args, env []string) error {
	// The lock goes on in the program, if its file stays open.
	if _, err := unix.FcntlInt(p.used.Fd(), unix.F_SETFD, 0); err != nil {
		return err
	}
	return unix.Exec(p.Path, args, env)
}
