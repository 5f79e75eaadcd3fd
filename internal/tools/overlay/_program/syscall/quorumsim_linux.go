// This file joins package syscall in the build of a program.

package syscall

import "unsafe"

//go:linkname simSyscall runtime.simSyscall
func simSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno)

//go:nosplit
func simNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	r1, r2, _ = simSyscall(trap, a1, a2, a3, 0, 0, 0)
	return r1, r2
}

// These two stand in for assembly of golang.org/x/sys/unix, which the overlay's KernelAsmflags renames.

//go:linkname simUnixNoError golang.org/x/sys/unix.SyscallNoError
func simUnixNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) { return simNoError(trap, a1, a2, a3) }

//go:linkname simUnixRawNoError golang.org/x/sys/unix.RawSyscallNoError
func simUnixRawNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	return simNoError(trap, a1, a2, a3)
}

func simTimeOfDay(tv *Timeval) Errno {
	_, _, errno := RawSyscall(SYS_GETTIMEOFDAY, uintptr(unsafe.Pointer(tv)), 0, 0)
	return errno
}
