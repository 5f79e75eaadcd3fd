package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWorkerInAnEndlessLoopDiesWithItsParent(t *testing.T) {
	temporary := t.TempDir()
	run := exec.Command("unruly", "run", "loop", "--seed", "3")
	run.Env = append(os.Environ(), "QUORUMSIM_HANG=0", "TMPDIR="+temporary)
	require.NoError(t, run.Start())
	t.Cleanup(func() { _ = run.Process.Kill() })
	var worker int
	require.Eventually(t, func() bool {
		worker = busyChild(run.Process.Pid)
		return worker != 0
	}, time.Minute, 10*time.Millisecond)

	require.NoError(t, run.Process.Kill())
	require.Error(t, run.Wait())
	ended := func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", worker))
		return err != nil || strings.Contains(string(stat), ") Z ")
	}
	if !assert.Eventually(t, ended, time.Minute, 10*time.Millisecond) {
		_ = syscall.Kill(worker, syscall.SIGKILL)
	}
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

// busyChild returns a child of a process that has noted the seed that it runs, or else 0.
func busyChild(parent int) int {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if info, err := os.Stat("/proc/" + child + "/fd/3"); err == nil && info.Size() > 0 {
				pid, _ := strconv.Atoi(child)
				return pid
			}
		}
	}
	return 0
}
