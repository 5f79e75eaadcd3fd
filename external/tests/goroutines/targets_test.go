package goroutines

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/external/targets/dbft"
	"github.com/quorumsim/quorumsim/external/targets/hashicorp"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim/bubble"
)

var libraries = []*scenario.Target{hashicorp.Target, dbft.Target}

func generator(t testing.TB, target *scenario.Target, pins explore.Pins) *explore.Generator {
	t.Helper()
	if err := bubble.Check(); err != nil {
		t.Skip(err)
	}
	g, err := explore.NewGenerator(target, pins)
	require.NoError(t, err)
	return g
}

func sweep(t testing.TB, target *scenario.Target, pins explore.Pins, seeds int) *explore.Tally {
	worker := explore.Local{Generator: generator(t, target, pins)}
	tally, err := worker.Sweep(t.Context(), explore.Batch{First: 1, Count: uint64(seeds), KeepGoing: true})
	require.NoError(t, err)
	return tally
}

func fingerprints(t *testing.T, seeds []uint64, probes scenario.Probes) string {
	var lines []string
	for _, target := range libraries {
		g := generator(t, target, explore.Pins{})
		for _, seed := range seeds {
			s, err := g.Scenario(seed)
			require.NoError(t, err)
			result, err := scenario.Run(target, s, probes)
			require.NoError(t, err)
			lines = append(lines, fmt.Sprintln(target.Name, seed, result.Fingerprint))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "")
}

// The second process takes the seeds in another order, traces them, and has more threads and collections.
func TestASeedNamesARunInAnyProcess(t *testing.T) {
	const second = "BUBBLE_TEST_SECOND_PROCESS"
	seeds := []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}
	if os.Getenv(second) != "" {
		slices.Reverse(seeds)
		fmt.Print(fingerprints(t, seeds, inspect.Hooks{Trace: func(*trace.Event) {}, States: true}.Probes()))
		return
	}
	before := runtime.NumGoroutine()
	here := fingerprints(t, seeds, scenario.Probes{})
	require.LessOrEqual(t, runtime.NumGoroutine(), before, "goroutines outlive their runs")

	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), second+"=1", "GOMAXPROCS=4", "GOGC=20")
	there, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", there)
	require.Contains(t, string(there), here)
}

func TestEveryMarkIsReached(t *testing.T) {
	for _, target := range libraries {
		pins := explore.Pins{Faults: []string{"isolate", "drop"}}
		if target == hashicorp.Target {
			pins.Faults = append(pins.Faults, "transfer", "reconfigure")
			pins.Options = map[string]string{"fast-path": "true"}
		}
		tally := sweep(t, target, pins, 150)
		for _, mark := range target.Marks {
			require.Positive(t, tally.Reached[mark.Name], "%s: %s", target.Name, mark.Name)
		}
	}
}

// sound keeps away from the failures of hashicorp/raft that docs/findings.md lists.
var sound = explore.Pins{
	Faults:  []string{"-transfer", "-reconfigure", "-dead-disk"},
	Options: map[string]string{"snapshot-interval": "0", "fast-path": "false", "reads": "barrier"},
}

func TestNoFalseAlarm(t *testing.T) {
	require.Empty(t, sweep(t, hashicorp.Target, sound, 300).Groups)
	// No choice of options keeps dbft from its liveness lock.
	for _, group := range sweep(t, dbft.Target, explore.Pins{Byzantine: new(0)}, 100).Groups {
		require.Equal(t, "liveness", group.Check)
		require.Less(t, group.Count, int64(5))
	}
}

func TestTheChecksCanFail(t *testing.T) {
	for _, c := range []struct {
		target *scenario.Target
		pins   explore.Pins
		check  string
	}{
		{hashicorp.Target, explore.Pins{Options: map[string]string{"reads": "local"}, Faults: []string{"isolate"}}, "linearizability"},
		{dbft.Target, explore.Pins{Nodes: 4, Byzantine: new(2), Faults: []string{"twin"}}, "agreement"},
	} {
		var checks []string
		for _, group := range sweep(t, c.target, c.pins, 40).Groups {
			checks = append(checks, group.Check)
		}
		require.Contains(t, checks, c.check)
	}
}

func TestAStockBuildSaysWhatToRun(t *testing.T) {
	if bubble.Check() == nil {
		t.Skip("this build has the deterministic runtime")
	}
	for _, target := range libraries {
		_, err := scenario.Run(target, scenario.New(target), scenario.Probes{})
		require.ErrorContains(t, err, "simrun go test ./...")
	}
}

func BenchmarkCampaign(b *testing.B) {
	garbage.TakeOver()
	for _, c := range []struct {
		name   string
		target *scenario.Target
		pins   explore.Pins
	}{
		{"hashicorp", hashicorp.Target, explore.Pins{}},
		{"hashicorp-sound", hashicorp.Target, sound},
		{"dbft", dbft.Target, explore.Pins{}},
	} {
		b.Run(c.name, func(b *testing.B) {
			began := cputime.Used()
			tally := sweep(b, c.target, c.pins, b.N)
			b.ReportMetric(float64(tally.Messages)/(cputime.Used()-began).Seconds(), "msgs/cpu-s")
		})
	}
}
