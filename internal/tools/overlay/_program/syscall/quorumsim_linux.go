// This file joins package syscall in the build of a program.

package syscall

import "unsafe"

//go:linkname simSyscall runtime.simSyscall
func simSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno)

// The assembly of golang.org/x/sys/unix jumps to these two as well.

//go:linkname simNoError
//go:nosplit
func simNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	r1, r2, _ = simSyscall(trap, a1, a2, a3, 0, 0, 0)
	return r1, r2
}

//go:linkname simTimeOfDay
func simTimeOfDay(tv *Timeval) Errno {
	_, _, errno := RawSyscall(SYS_GETTIMEOFDAY, uintptr(unsafe.Pointer(tv)), 0, 0)
	return errno
}
