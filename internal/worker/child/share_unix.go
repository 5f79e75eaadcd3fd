//go:build unix

package child

import (
	"os"
	"os/exec"
	"syscall"
)

// sharedDescriptor is the first after the standard streams.
const sharedDescriptor = 3

// shareFile returns a file that the command will have too. It has no name, so no death can leave it behind.
func shareFile(command *exec.Cmd) (*os.File, error) {
	file, err := os.CreateTemp("", "quorumsim-seed-")
	if err != nil {
		return nil, err
	}
	command.ExtraFiles = []*os.File{file}
	return file, os.Remove(file.Name())
}

// sharedFile returns that file, in the child.
func sharedFile() (*os.File, error) {
	syscall.CloseOnExec(sharedDescriptor)
	return os.NewFile(sharedDescriptor, "seed"), nil
}

func dropFile(file *os.File) { _ = file.Close() }
