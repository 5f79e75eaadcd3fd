package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/testbed/suite"
)

const paxos = "../../examples/paxos/paxossim"

// The parts share one cache, which is empty for the first.
func TestATargetThatIsBuilt(t *testing.T) {
	suite.OwnCache(t)
	t.Run("an interrupted build leaves nothing", func(t *testing.T) {
		fuzz, stdout := startCampaign(t, "building")
		require.NoError(t, fuzz.Process.Signal(os.Interrupt))
		require.EqualError(t, fuzz.Wait(), "exit status 130")
		assert.JSONEq(t, `{"error": "interrupted"}`, stdout.String())
		assert.Empty(t, programs(t))
	})
	t.Run("commands at once share one build", func(t *testing.T) {
		var running sync.WaitGroup
		for range 4 {
			running.Go(func() {
				out, err := exec.Command("simrun", "run", paxos, "--seed", "1").CombinedOutput()
				assert.NoError(t, err, "%s", out)
			})
		}
		running.Wait()
		assert.Len(t, programs(t), 1)
	})
	t.Run("a request to end gives the summary", func(t *testing.T) {
		fuzz, stdout := startCampaign(t, "fuzzing")
		require.NoError(t, fuzz.Process.Signal(syscall.SIGTERM))
		require.EqualError(t, fuzz.Wait(), "exit status 130")
		assert.Contains(t, stdout.String(), `"target": "paxos"`)
	})
	t.Run("the program is held until it and its workers are gone", func(t *testing.T) {
		fuzz, _ := startCampaign(t, "fuzzing")
		require.Eventually(t, func() bool { return hasChild(fuzz.Process.Pid) }, time.Minute, 10*time.Millisecond)
		used, err := os.Open(filepath.Join(filepath.Dir(programs(t)[0]), "used"))
		require.NoError(t, err)
		defer used.Close()
		free := func() bool { return syscall.Flock(int(used.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil }
		require.False(t, free())
		require.NoError(t, fuzz.Process.Kill())
		require.EqualError(t, fuzz.Wait(), "signal: killed")
		require.Eventually(t, free, time.Minute, 10*time.Millisecond)
	})
}

// startCampaign returns an endless campaign once it has printed a line that begins with some word.
func startCampaign(t *testing.T, word string) (*exec.Cmd, *strings.Builder) {
	fuzz := exec.Command("simrun", "fuzz", paxos, "--for", "1h", "--workers", "1", "--out", t.TempDir(), "--json")
	stdout := new(strings.Builder)
	fuzz.Stdout = stdout
	stderr, err := fuzz.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, fuzz.Start())
	t.Cleanup(func() { _ = fuzz.Process.Kill() })
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	require.Regexp(t, "^"+word, line)
	return fuzz, stdout
}

func programs(t *testing.T) []string {
	found, err := filepath.Glob(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "quorumsim", "programs", "*", "simrun"))
	require.NoError(t, err)
	return found
}

func hasChild(pid int) bool {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		if children, _ := os.ReadFile(list); len(children) > 0 {
			return true
		}
	}
	return false
}
