package simtest_test

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// BenchmarkAgainstSimrun runs the same seeds here and in simrun fuzz, and compares the CPU time.
// That of simrun is its worker's alone.
func BenchmarkAgainstSimrun(b *testing.B) {
	const seeds, runs = "1..5000", 5000
	simrun := filepath.Join(b.TempDir(), "simrun.exe")
	out, err := exec.Command("go", "build", "-o", simrun, "../cmd/simrun").CombinedOutput()
	require.NoError(b, err, "%s", out)
	var here, there float64
	for b.Loop() {
		before := cputime.Used()
		simtest.Fuzz(b, raft.Target, simtest.Config{Seeds: seeds})
		here += (cputime.Used() - before).Seconds()

		out, err := exec.Command(simrun, "fuzz", "raft", "--seeds", seeds, "--workers", "1", "--json").Output()
		require.NoError(b, err)
		var summary struct {
			CPU float64 `json:"cpu_seconds"`
		}
		require.NoError(b, json.Unmarshal(out, &summary))
		there += summary.CPU
	}
	b.ReportMetric(runs*float64(b.N)/here, "simtest-runs/cpu-s")
	b.ReportMetric(runs*float64(b.N)/there, "simrun-runs/cpu-s")
	b.ReportMetric(100*there/here, "%-of-simrun")
}
