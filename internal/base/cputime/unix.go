//go:build unix

package cputime

import (
	"syscall"
	"time"
)

// own returns the user and system time that this process has used, on all its threads.
func own() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only on bad arguments.
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
