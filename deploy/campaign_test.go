//go:build unix

package deploy_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// In a process with slowVariable, each run first sleeps, so that it can be killed half way at no cost in CPU time.
// The variable names the file to which the process that runs nodes writes its id.
const slowVariable = "SLOW_SIMRUN"

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"simrun": func() {
		target := *raft.Target
		if file := os.Getenv(slowVariable); file != "" {
			target.Setup = func(c *scenario.Config) (scenario.System, error) {
				if !slices.Contains(os.Args, "fuzz") {
					time.Sleep(20 * time.Millisecond)
					_ = os.WriteFile(file, []byte(strconv.Itoa(os.Getpid())), 0o644)
				}
				return raft.Target.Setup(c)
			}
		}
		cli.Main(&target)
	}})
}

// campaign fails on about a quarter of its seeds.
var campaign = []string{"raft", "--set", "reads=local", "--seeds", "1..240"}

const seedsPerShard = 120

// simrun runs a command that must find a violation, and returns its result without what depends on the machine.
func simrun(t *testing.T, dir string, args ...string) string {
	t.Helper()
	return simrunExits(t, 1, dir, args...)
}

func simrunExits(t *testing.T, status int, dir string, args ...string) string {
	t.Helper()
	command := exec.Command("simrun", append(args, "--json")...)
	command.Dir = dir
	out, err := command.Output()
	var exit *exec.ExitError
	require.ErrorAs(t, err, &exit)
	require.Equal(t, status, exit.ExitCode(), "%s", exit.Stderr)
	var result map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(out, &result))
	delete(result, "cpu_seconds")
	out, err = json.Marshal(result)
	require.NoError(t, err)
	return string(out)
}

func requireSameAsOneMachine(t *testing.T, shards string, flags ...string) {
	t.Helper()
	want := simrun(t, t.TempDir(), slices.Concat([]string{"fuzz", "--keep-going", "--workers", "1"}, campaign, flags)...)
	require.Contains(t, want, `"runs":240`)
	require.JSONEq(t, want, simrun(t, t.TempDir(), append([]string{"merge", shards}, flags...)...))
}

// recorded returns how many runs the file of the second shard holds.
func recorded(dir string) int {
	var shard struct{ Tally struct{ Runs int } }
	data, _ := os.ReadFile(filepath.Join(dir, "shard-1-of-2.json"))
	_ = json.Unmarshal(data, &shard) // There may be no file yet.
	return shard.Tally.Runs
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, 90*time.Second, 100*time.Millisecond, "waiting until %s", what)
}

// pidIn waits for a process of the test to write its id to a file.
func pidIn(t *testing.T, file string) (pid int) {
	t.Helper()
	await(t, file+" is written", func() bool {
		data, _ := os.ReadFile(file)
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 1
	})
	return pid
}

func TestAShardGoesOnAfterKill9(t *testing.T) {
	t.Parallel()
	dir, workerFile := t.TempDir(), filepath.Join(t.TempDir(), "worker")
	shard := func(index string) []string {
		return slices.Concat([]string{"fuzz", "--shard", index, "--out", dir, "--no-shrink", "--workers", "1"}, campaign)
	}
	for before, life := 0, 0; life < 2; life++ {
		slow := exec.Command("simrun", shard("1/2")...)
		slow.Env = append(os.Environ(), slowVariable+"="+workerFile)
		require.NoError(t, slow.Start())
		t.Cleanup(func() { _ = slow.Process.Kill() })
		await(t, "the shard has recorded more", func() bool { return recorded(dir) > before })
		if life == 1 {
			// A batch system may kill the worker before its parent. That is no failure of the seed that it held.
			worker := pidIn(t, workerFile)
			require.NoError(t, syscall.Kill(worker, syscall.SIGKILL))
			before = recorded(dir)
			await(t, "the shard has outlived its worker", func() bool { return recorded(dir) > before })
		}
		require.NoError(t, slow.Process.Kill())
		require.EqualError(t, slow.Wait(), "signal: killed")
		before = recorded(dir)
		require.Less(t, before, seedsPerShard)
	}
	require.Contains(t, simrunExits(t, 3, t.TempDir(), "merge", dir, "--no-shrink"), "shard 0/2 is missing; shard 1/2 is unfinished")
	simrun(t, dir, shard("0/2")...)
	simrun(t, dir, shard("1/2")...)
	requireSameAsOneMachine(t, dir, "--no-shrink")
}
