//go:build !linux

package child

import (
	"os"
	"os/exec"
	"runtime"
	"time"
)

// Tie does nothing: only Linux can kill a command when this process ends.
func Tie(*exec.Cmd) {}

// whenOrphaned calls end once the parent is gone, whatever the child is doing.
func whenOrphaned(parent int, end func()) {
	go func() {
		awaitEnd(parent)
		end()
	}()
}

func awaitEnd(parent int) {
	if runtime.GOOS != "windows" {
		for os.Getppid() == parent {
			time.Sleep(100 * time.Millisecond)
		}
		return
	}
	// Windows gives an orphan no new parent, but lets it wait for any process.
	if process, err := os.FindProcess(parent); err == nil {
		_, _ = process.Wait() // How it ended makes no difference.
	}
}
