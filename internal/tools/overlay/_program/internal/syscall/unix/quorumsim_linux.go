// This file joins package unix of the standard library in the build of a program.

package unix

import "syscall"

func simFcntl(fd, command, arg int) (int, syscall.Errno) {
	result, _, errno := syscall.RawSyscall(syscall.SYS_FCNTL, uintptr(fd), uintptr(command), uintptr(arg))
	return int(result), errno
}
