package kit

import (
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// inMemory makes an executable that workers can start by its path for as long as the file is open.
// It needs no folder that may be written to, and no death can leave it behind.
func inMemory(contents io.Reader) (file *os.File, path string, err error) {
	const name = "quorumsim-program"
	descriptor, err := unix.MemfdCreate(name, unix.MFD_CLOEXEC|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // Before Linux 6.3 every such file can be executed, and the flag is unknown.
		descriptor, err = unix.MemfdCreate(name, unix.MFD_CLOEXEC)
	}
	if err != nil {
		return nil, "", err
	}
	file = os.NewFile(uintptr(descriptor), name)
	_, err = io.Copy(file, contents)
	return file, fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), descriptor), err
}
