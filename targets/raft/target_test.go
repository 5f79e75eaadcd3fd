package raft

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

func campaign(t testing.TB, pins explore.Pins, batch explore.Batch) *explore.Tally {
	generator, err := explore.NewGenerator(Target, pins)
	require.NoError(t, err)
	tally, err := (&explore.Local{Generator: generator}).Sweep(t.Context(), batch)
	require.NoError(t, err)
	return tally
}

func TestCampaignPassesAndReachesEveryMark(t *testing.T) {
	tally := campaign(t, explore.Pins{}, explore.Batch{First: 1, Count: 2500})
	for _, failure := range tally.Groups {
		t.Errorf("seed %d: %s", failure.Seeds[0], failure.Message)
	}
	require.Zero(t, tally.Unknown.Count)
	for _, mark := range Target.Marks {
		require.Positive(t, tally.Reached[mark.Name], mark.Name)
	}
}

func TestChecksFailBeyondWhatRaftPromises(t *testing.T) {
	for name, tc := range map[string]struct {
		pins  explore.Pins
		check string
	}{
		"local reads":      {explore.Pins{Options: map[string]string{"reads": "local"}}, checkers.Linearizability},
		"no fsync":         {explore.Pins{Options: map[string]string{"fsync": "false"}, Faults: []string{"crash"}}, checkers.Agreement},
		"a Byzantine node": {explore.Pins{Byzantine: new(1), Nodes: 3}, checkers.Agreement},
		"leases on wild clocks": {
			explore.Pins{Options: map[string]string{"reads": "lease"}, Faults: []string{"wild-clock", "isolate"}}, checkers.Linearizability,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := uint64(1); seed < 20_000; {
				tally := campaign(t, tc.pins, explore.Batch{First: seed, Count: 1000})
				if len(tally.Groups) > 0 && tally.Groups[0].Check == tc.check {
					return
				}
				seed += uint64(tally.Runs)
			}
			t.Errorf("no run fails %s", tc.check)
		})
	}
}

func TestSenselessOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]map[string]string{
		"heartbeat 1s must be":   {"heartbeat": "1s"},
		"must be above zero":     {"election-timeout": "0s..1s"},
		"drift-bound 0% must be": {"reads": "lease", "drift-bound": "0%"},
	} {
		_, err := explore.NewGenerator(Target, explore.Pins{Options: options})
		require.ErrorContains(t, err, want)
	}
}

func TestRaftingTimingReplacesEachLostLeader(t *testing.T) {
	const path = "../../testdata/scenarios/rafting.yaml"
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	_, s, err := scenario.Parse(path, data, Target)
	require.NoError(t, err)
	var elected []float64
	var shown []sim.Field
	r, err := inspect.Run(Target, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) {
		if e.Observation.Kind == trace.Leads {
			elected = append(elected, e.At.Seconds())
		}
		shown = append(shown, e.State...)
	}})
	require.NoError(t, err)
	require.Equal(t, scenario.Pass, r.Verdict)
	require.Len(t, elected, 3)
	for i, lost := range []float64{0, 15, 40} {
		require.InDelta(t, lost+8.5, elected[i], 6.5, "from a timeout less a heartbeat to two timeouts")
	}
	require.Contains(t, shown, sim.Field{Name: "role", Value: "candidate"})
}

func TestByDefaultCommit50MakesASnapshotUpTo40(t *testing.T) {
	const file = "{format: 1, target: raft, nodes: 1, calm: 20s, workload: {service: kv, clients: 1, operations: 200}}"
	_, s, err := scenario.Parse("defaults.yaml", []byte(file), Target)
	require.NoError(t, err)
	var shown []sim.Field
	_, err = inspect.Run(Target, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) { shown = append(shown, e.State...) }})
	require.NoError(t, err)
	require.Contains(t, shown, sim.Field{Name: "log", Value: "snapshot to 40, 41-50 (term 1)"})
}

func TestDescriptions(t *testing.T) {
	entries := []raft.Entry{{Term: 2}, {Term: 2, Kind: raft.EntryWrite, Client: uint64(sim.ClientID(1)), Seq: 7}, {Term: 3}}
	require.Equal(t, []string{"snapshot to 4", "5-6 (term 2)", "7 (term 3)"}, describeLog(&raft.Status{SnapshotIndex: 4, Entries: entries}))
	require.Equal(t, "term 3, [empty c1#7 empty] after 4 (term 1), commit 5",
		describe(&raft.Message{Kind: raft.AppendEntries, Term: 3, Index: 4, LogTerm: 1, Commit: 5, Entries: entries}))
	require.Equal(t, "n1, n2; jointly n1; learning n3",
		describeConfig(raft.Config{Voters: raft.SetOf(1, 2), Outgoing: raft.SetOf(1), Learners: raft.SetOf(3)}))
}

// BenchmarkCampaign is one seed of the default campaign, from drawing it to its verdict.
func BenchmarkCampaign(b *testing.B) {
	b.ReportAllocs()
	tally := campaign(b, explore.Pins{}, explore.Batch{First: 1, Count: uint64(b.N), KeepGoing: true})
	b.ReportMetric(float64(tally.Messages)/float64(b.N), "messages/op")
}
