//go:build unix

package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestInterruptionKeepsTheSummaryAndTheFailures(t *testing.T) {
	dir := t.TempDir()
	var stdout strings.Builder
	fuzz := exec.Command("simrun", "fuzz", "raft", "--set", "reads=local", "--seeds", "1..1000000000", "--shard", "0/1", "--out", dir, "--json")
	fuzz.Stdout, fuzz.SysProcAttr = &stdout, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, fuzz.Start())
	t.Cleanup(func() { _ = fuzz.Process.Kill() })
	require.Eventually(t, func() bool { // The shard's file shows when a failure has been found.
		progress, _ := os.ReadFile(filepath.Join(dir, "shard-0-of-1.json"))
		return strings.Contains(string(progress), "linearizability")
	}, time.Minute, 20*time.Millisecond)

	require.NoError(t, syscall.Kill(-fuzz.Process.Pid, syscall.SIGINT)) // A terminal signals the whole group.
	require.EqualError(t, fuzz.Wait(), "exit status 130")
	var summary struct {
		Runs     int
		Failures []struct{ Check, File string }
	}
	require.NoError(t, json.Unmarshal([]byte(stdout.String()), &summary))
	require.Positive(t, summary.Runs)
	require.Len(t, summary.Failures, 1)
	require.EqualError(t, exec.Command("simrun", "replay", summary.Failures[0].File).Run(), "exit status 1")
}

func TestInterruptionEndsARunInThisProcess(t *testing.T) {
	// Opening a named pipe waits for its reader, and by then the program handles signals.
	file := filepath.Join(t.TempDir(), "long.yaml")
	require.NoError(t, syscall.Mkfifo(file, 0o600))
	var stdout strings.Builder
	replay := exec.Command("simrun", "replay", file, "--break", "1", "--json")
	replay.Stdout = &stdout
	require.NoError(t, replay.Start())
	defer time.AfterFunc(30*time.Second, func() { _ = replay.Process.Kill() }).Stop()
	require.NoError(t, os.WriteFile(file, []byte("{target: raft, nodes: 31, calm: 100h}"), 0o600))

	require.NoError(t, replay.Process.Signal(os.Interrupt))
	require.EqualError(t, replay.Wait(), "exit status 130")
	require.JSONEq(t, `{"error": "interrupted"}`, stdout.String())
}
