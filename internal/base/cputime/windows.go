//go:build windows

package cputime

import (
	"syscall"
	"time"
)

// own returns the user and system time that this process has used, on all its threads.
func own() time.Duration {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess() // A constant handle: neither call can fail.
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user)
	ticks := int64(kernel.HighDateTime+user.HighDateTime)<<32 + int64(kernel.LowDateTime) + int64(user.LowDateTime)
	return time.Duration(ticks * 100)
}
