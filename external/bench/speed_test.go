package bench

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/external/targets/etcd"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// A load does the nth slice of its work, and returns how many messages or events that was.
type load func(nth uint64) int

// BenchmarkSpeed reports each rate, and its ratio to those of its yardsticks that the run includes.
// All of them run as a campaign's workers do: on one processor, with the collector tuned.
func BenchmarkSpeed(b *testing.B) {
	garbage.TakeOver()
	ofMessages := []string{"InteractionEnv", "RawNodes"}
	rates := map[string]float64{}
	for _, c := range []struct {
		name, unit string
		prepare    func(*testing.B) load
		yardsticks []string
	}{
		{"heap", "event", bareHeap, nil},
		{"kernel", "event", bareKernel, []string{"heap"}},
		{"InteractionEnv", "msg", interactionEnv, nil},
		{"RawNodes", "msg", rawNodes, ofMessages[:1]},
		{"raft", "msg", campaign(raft.Target), ofMessages},
		{"pbft", "msg", campaign(pbft.Target), ofMessages},
		{"etcd", "msg", campaign(etcd.Target), ofMessages},
	} {
		b.Run(c.name, func(b *testing.B) {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
			rate, allocations := measure(b, c.prepare(b))
			rates[c.name] = rate
			b.ReportMetric(0, "ns/op") // Wall time says little on a shared machine.
			b.ReportMetric(rate/1e6, "M"+c.unit+"s/cpu-s")
			b.ReportMetric(allocations, "allocs/"+c.unit)
			for _, yardstick := range c.yardsticks {
				if base, ran := rates[yardstick]; ran {
					b.ReportMetric(rate/base, "x-"+yardstick)
				}
			}
		})
	}
}

func measure(b *testing.B, work load) (perSecond, allocationsEach float64) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	began, done := cputime.Used(), 0
	for nth := uint64(0); b.Loop(); nth++ {
		done += work(nth)
	}
	used := cputime.Used() - began
	runtime.ReadMemStats(&after)
	require.Positive(b, done)
	return float64(done) / used.Seconds(), float64(after.Mallocs-before.Mallocs) / float64(done)
}

// campaign is a target's default campaign: drawing each scenario, running it under faults, and every check.
func campaign(t *scenario.Target) func(*testing.B) load {
	const seeds = 64
	return func(b *testing.B) load {
		generator, err := explore.NewGenerator(t, explore.Pins{})
		require.NoError(b, err)
		worker := explore.Local{Generator: generator}
		return func(nth uint64) int {
			tally, err := worker.Sweep(b.Context(), explore.Batch{First: nth * seeds, Count: seeds, KeepGoing: true})
			require.NoError(b, err)
			return int(tally.Messages)
		}
	}
}
