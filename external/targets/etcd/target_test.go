package etcd_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/external/targets/etcd"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

func Example() {
	s := scenario.New(etcd.Target)
	s.Options = map[string]string{"storage": "async", "pre-vote": "true"}
	s.Faults = []faults.Fault{{At: time.Second, Do: "crash", Node: faults.Leader, For: time.Second}}
	result, err := scenario.Run(etcd.Target, s, scenario.Probes{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Verdict)
	// Output: pass
}

func generator(t *testing.T, pins explore.Pins) *explore.Generator {
	g, err := explore.NewGenerator(etcd.Target, pins)
	require.NoError(t, err)
	return g
}

func sweep(t *testing.T, pins explore.Pins, seeds uint64) *explore.Tally {
	worker := explore.Local{Generator: generator(t, pins)}
	tally, err := worker.Sweep(t.Context(), explore.Batch{First: 1, Count: seeds, KeepGoing: true})
	require.NoError(t, err)
	return tally
}

func TestFixedMembershipRaisesNoAlarm(t *testing.T) {
	tally := sweep(t, explore.Pins{Nodes: 3, Faults: []string{"-reconfigure"}}, 400)
	require.Empty(t, tally.Groups)
	require.Zero(t, tally.Unknown.Count)
}

func TestEveryMarkIsReached(t *testing.T) {
	tally := sweep(t, explore.Pins{Faults: []string{"reconfigure", "transfer", "isolate", "crash"}}, 300)
	for _, mark := range etcd.Target.Marks {
		require.Positive(t, tally.Reached[mark.Name], mark.Name)
	}
}

func TestASeedNamesARunWhoeverWatches(t *testing.T) {
	g := generator(t, explore.Pins{})
	for seed := range uint64(20) {
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		plain, err := scenario.Run(etcd.Target, s, scenario.Probes{})
		require.NoError(t, err)
		traced, err := inspect.Run(etcd.Target, s, inspect.Hooks{Trace: func(*trace.Event) {}, States: true})
		require.NoError(t, err)
		require.Equal(t, plain.Fingerprint, traced.Fingerprint, "seed %d", seed)
	}
}

func TestTimersKeepTheirOptions(t *testing.T) {
	const timeout, heartbeat, tick = time.Second, 200 * time.Millisecond, 100 * time.Millisecond
	s := scenario.New(etcd.Target)
	s.Nodes, s.Calm, s.Options = 2, 200*timeout, map[string]string{"election-timeout": "1s", "heartbeat": "200ms"}
	s.Faults = []faults.Fault{{At: 100 * timeout, Do: "crash", Node: faults.Leader, For: sim.Forever}}
	last, gaps := map[string]time.Duration{}, map[string]map[time.Duration]bool{"MsgVote": {}, "MsgHeartbeat": {}}
	_, err := inspect.Run(etcd.Target, s, inspect.Hooks{Trace: func(e *trace.Event) {
		if e.Kind != trace.SentEvent || gaps[e.Type] == nil || e.At < 50*timeout {
			return
		}
		if before, ok := last[e.Type]; ok {
			gaps[e.Type][e.At-before] = true
		}
		last[e.Type] = e.At
	}})
	require.NoError(t, err)
	require.Equal(t, map[time.Duration]bool{heartbeat: true}, gaps["MsgHeartbeat"])
	want := map[time.Duration]bool{}
	for wait := timeout; wait < 2*timeout; wait += tick {
		want[wait] = true
	}
	require.Equal(t, want, gaps["MsgVote"])
}

func TestSenselessOptionsAreRefused(t *testing.T) {
	for want, options := range map[string]map[string]string{
		"needs check-quorum":        {"reads": "lease", "check-quorum": "false"},
		"from T to twice T":         {"election-timeout": "150ms..200ms"},
		"of the election timeout":   {"heartbeat": "150ms"},
		"must be 1µs or more":       {"election-timeout": "0s"},
		"at least max-append-bytes": {"max-inflight-bytes": "10", "max-append-bytes": "11"},
	} {
		_, err := explore.NewGenerator(etcd.Target, explore.Pins{Options: options})
		require.ErrorContains(t, err, want)
	}
}
