package program

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"golang.org/x/sys/windows"
)

const executable = "simrun.exe"

func tryLock(file *os.File, mode lockMode) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if mode == exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, new(windows.Overlapped))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return errLocked
	}
	return err
}

// Become runs the program and ends this process with its status. It returns only if the program cannot be started.
func (p *Program) Become(args, env []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // The console interrupts the program too, which decides what that means.
	cmd := &exec.Cmd{Path: p.Path, Args: args, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if err := cmd.Start(); err != nil {
		return err
	}
	_ = cmd.Wait() // How it ended is in its state.
	os.Exit(cmd.ProcessState.ExitCode())
	return nil
}
