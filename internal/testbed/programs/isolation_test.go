package programs

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
)

func TestAProgramSeesOnlyItsCluster(t *testing.T) {
	require.Equal(t, []string{
		"name: n1 /node /node", "addresses: [127.0.0.1/8 10.0.0.1/16] ok", "n2: [10.0.0.2] ok", "back: [n2] ok", "n9 is not found: true",
		"the address of another: cannot assign requested address",
	}, setup{node: args("neighbours"), nodes: 2, faults: "{do: pause, node: n2}"}.finish(t))
}

func TestAProgramReachesNoRealFileOrSocket(t *testing.T) {
	folder := t.TempDir()
	file := filepath.Join(folder, "real")
	require.NoError(t, os.WriteFile(file, []byte("untouched"), 0o600))
	before, err := os.Stat(file)
	require.NoError(t, err)
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	defer listener.Close()

	missing := "files:" + strings.Repeat(" no such file or directory", 7)
	log := setup{node: []string{"escape", folder, listener.Addr().String()}}.finish(t)
	assert.Equal(t, []string{missing, missing, missing, "dial: connection refused"}, log)

	after, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, before, after)
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
	require.NoError(t, listener.SetDeadline(time.Now().Add(20*time.Millisecond)))
	_, err = listener.Accept()
	assert.ErrorIs(t, err, os.ErrDeadlineExceeded)
}

// descendants returns the processes below one, each before its own.
func descendants(pid int) (all []int) {
	lists, _ := filepath.Glob("/proc/" + strconv.Itoa(pid) + "/task/*/children") // The pattern is sound.
	for _, list := range lists {
		children, _ := os.ReadFile(list) // A thread may have ended.
		for _, word := range args(string(children)) {
			child, _ := strconv.Atoi(word)
			all = append(append(all, child), descendants(child)...)
		}
	}
	return all
}

func runs(pid int) bool {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	return err == nil && !strings.Contains(string(status), "(zombie)")
}

func needListsOfChildren(t *testing.T) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		t.Skip("this system does not list the children of a process")
	}
}

func TestOnlyTemplatesOutlastARun(t *testing.T) {
	needListsOfChildren(t)
	process.Shutdown()
	setup{node: args("tick"), nodes: 3, faults: "{at: 1s, do: crash, node: n1, for: 1s}"}.pass(t)
	setup{node: args("panic"), nodes: 3}.run(t)
	templates := descendants(os.Getpid())
	require.NotEmpty(t, templates)
	for _, template := range templates {
		require.Empty(t, descendants(template))
	}
	process.Shutdown()
	require.Empty(t, descendants(os.Getpid()))
}

func TestNoProcessOutlastsAKilledSimulator(t *testing.T) {
	needListsOfChildren(t)
	const role = "PROGRAMS_TEST_SIMULATOR"
	// The client waits for its turn, and n1 never gives up its own.
	s := setup{node: args("loop"), faults: "{do: pause, node: n1, for: 1s}"}
	s.prepare(t)
	if os.Getenv(role) != "" {
		s.run(t)
		return
	}
	simulator := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	simulator.Env = append(os.Environ(), role+"=1", watchdog.HangVariable+"=1m", "TMPDIR="+t.TempDir())
	require.NoError(t, simulator.Start())
	var started []int
	const templatesAndCopies = 4
	require.Eventually(t, func() bool {
		started = descendants(simulator.Process.Pid)
		return len(started) == templatesAndCopies
	}, time.Minute, 20*time.Millisecond)
	require.NoError(t, simulator.Process.Kill())
	require.Error(t, simulator.Wait())
	for _, pid := range started {
		assert.Eventually(t, func() bool { return !runs(pid) }, 10*time.Second, 10*time.Millisecond)
	}
}
