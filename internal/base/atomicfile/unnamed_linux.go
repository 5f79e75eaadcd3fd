package atomicfile

import (
	"fmt"
	"io/fs"
	"os"
	"syscall"
	"unsafe"
)

// Package syscall lacks these, and users of simtest are to compile no module for the sake of three constants.
const (
	openUnnamed   = 0o20000000 | syscall.O_DIRECTORY // O_TMPFILE
	workingFolder = -100                             // AT_FDCWD
	followLink    = 0x400                            // AT_SYMLINK_FOLLOW
)

// descriptors is the only way to a file with no name.
const descriptors = "/proc/self/fd"

func createUnnamed(dir string, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(dir, os.O_WRONLY|openUnnamed, mode)
}

func giveName(file *os.File, path string) error {
	from, err := syscall.BytePtrFromString(fmt.Sprint(descriptors, "/", file.Fd()))
	if err != nil {
		return err
	}
	to, err := syscall.BytePtrFromString(path)
	if err != nil {
		return err
	}
	here := workingFolder
	_, _, errno := syscall.Syscall6(syscall.SYS_LINKAT,
		uintptr(here), uintptr(unsafe.Pointer(from)), uintptr(here), uintptr(unsafe.Pointer(to)), followLink, 0)
	if errno != 0 {
		return errno
	}
	return nil
}
