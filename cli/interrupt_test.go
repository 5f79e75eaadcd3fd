//go:build unix

package cli_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestInterruptionKeepsTheSummaryAndTheFailures(t *testing.T) {
	t.Run("Ctrl-C", func(t *testing.T) { interruptCampaign(t, syscall.SIGINT) })
	t.Run("hang-up", func(t *testing.T) {
		if signal.Ignored(syscall.SIGHUP) {
			t.Skip("the tests run under nohup")
		}
		interruptCampaign(t, syscall.SIGHUP)
	})
}

func interruptCampaign(t *testing.T, by syscall.Signal) {
	dir := t.TempDir()
	var stdout strings.Builder
	fuzz := exec.Command("simrun", "fuzz", "raft", "--set", "reads=local", "--seeds", "1..1000000000",
		"--shard", "0/1", "--out", dir, "--json")
	fuzz.Stdout, fuzz.SysProcAttr = &stdout, &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, fuzz.Start())
	t.Cleanup(func() { _ = fuzz.Process.Kill() })
	require.Eventually(t, func() bool { // The shard's file shows when a failure has been found.
		progress, _ := os.ReadFile(filepath.Join(dir, "shard-0-of-1.json"))
		return strings.Contains(string(progress), "linearizability")
	}, time.Minute, 20*time.Millisecond)

	require.NoError(t, syscall.Kill(-fuzz.Process.Pid, by)) // A terminal signals the whole group.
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

// startReading starts a command whose input is a named pipe, and returns once it is reading that.
func startReading(t *testing.T, command *exec.Cmd, pipe string) *os.File {
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	require.NoError(t, command.Start())
	deadline := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	input, err := os.OpenFile(pipe, os.O_WRONLY, 0)
	require.NoError(t, err)
	t.Cleanup(func() {
		deadline.Stop()
		_ = input.Close()
	})
	return input
}

func TestInterruptionEndsTheReadingOfAnInput(t *testing.T) {
	const file = "shard-0-of-1.json"
	for _, args := range [][]string{
		{"replay", file}, {"shrink", file}, {"check", file, "--model", "kv"}, {"merge", "."},
		{"fuzz", "raft", "--seeds", "1..9", "--shard", "0/1", "--out", "."},
	} {
		command := exec.Command("simrun", args...)
		command.Dir = t.TempDir()
		startReading(t, command, filepath.Join(command.Dir, file))
		require.NoError(t, command.Process.Signal(os.Interrupt))
		require.EqualError(t, command.Wait(), "exit status 130", args[0])
	}
}

func TestAHangUpThatWasIgnoredStaysSo(t *testing.T) {
	file := filepath.Join(t.TempDir(), "short.yaml")
	replay := exec.Command("sh", "-c", `trap "" HUP; exec simrun replay "$0"`, file)
	input := startReading(t, replay, file)
	require.NoError(t, replay.Process.Signal(syscall.SIGHUP))
	_, err := input.WriteString("target: raft")
	require.NoError(t, err)
	require.NoError(t, input.Close())
	require.NoError(t, replay.Wait())
}

func TestAResultThatNobodyReadsIsAnError(t *testing.T) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, reader.Close())
	var stderr strings.Builder
	run := exec.Command("simrun", "run", "raft", "--seed", "1")
	run.Stdout, run.Stderr = writer, &stderr
	require.EqualError(t, run.Run(), "exit status 2")
	require.Contains(t, stderr.String(), "cannot write the result: broken pipe")
}
