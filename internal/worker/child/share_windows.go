package child

import (
	"os"
	"os/exec"
)

const fileVariable = "QUORUMSIM_SEED_FILE"

// shareFile returns a file that the command will have too.
func shareFile(command *exec.Cmd) (*os.File, error) {
	file, err := os.CreateTemp("", "quorumsim-seed-")
	if err != nil {
		return nil, err
	}
	command.Env = append(command.Env, fileVariable+"="+file.Name())
	return file, nil
}

// sharedFile returns that file, in the child.
func sharedFile() (*os.File, error) { return os.OpenFile(os.Getenv(fileVariable), os.O_WRONLY, 0) }

// dropFile closes the file. The last process to do so removes it, for an open file cannot be removed.
func dropFile(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}
