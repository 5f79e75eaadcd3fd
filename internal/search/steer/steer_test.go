package steer_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/search/steer"
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
	"github.com/quorumsim/quorumsim/workload"
)

func steered(t *testing.T, target *scenario.Target, pins explore.Pins, steering steer.Steering) *explore.Generator {
	g, err := explore.NewGenerator(target, pins)
	require.NoError(t, err)
	(*hidden.Of(g)).Steering = steering
	return g
}

func tallyOf(t *testing.T, g *explore.Generator, workers int) *explore.Tally {
	c := explore.Campaign{First: 1, Last: 40, KeepGoing: true}
	for range workers {
		c.Workers = append(c.Workers, &explore.Local{Generator: g})
	}
	tally := new(explore.Tally)
	require.NoError(t, c.Run(t.Context(), tally))
	return tally
}

// deposeLeaders slows each leader's clock and cuts it off. Once its successor has applied a write, it has a client read from it.
func deposeLeaders(r *steer.Run) error {
	var leader sim.ID
	applied := false
	r.Observe = func(node sim.ID, o *trace.Observation) {
		switch {
		case o.Kind == trace.Leads:
			leader, applied = node, false
		case o.Kind == trace.Applies && node == leader:
			applied = true
		}
	}
	hasApplied := func() bool { return applied }
	inject := func(f faults.Fault) error {
		_, err := r.Inject(f)
		return err
	}
	for r.Await(sim.Forever, hasApplied) {
		old := leader
		slow, err := r.Inject(faults.Fault{Do: "wild-clock", Node: faults.Name(old), Rate: -95 * sim.Percent})
		if err != nil {
			return err
		}
		cut, err := r.Inject(faults.Fault{Do: "isolate", Node: faults.Name(old)})
		if err != nil {
			return err
		}
		r.Await(sim.Forever, func() bool { return leader != old })
		if err := inject(faults.Fault{Do: "request", How: "write", Node: faults.Name(leader)}); err != nil {
			return err
		}
		r.Await(sim.Forever, hasApplied)
		r.Advance(r.Now() + r.Rand.Between(0, r.System().Timeout))
		if err := inject(faults.Fault{Do: "request", How: "read", Node: faults.Name(old)}); err != nil {
			return err
		}
		r.Advance(r.Now() + r.System().Timeout)
		if err := errors.Join(r.Heal(slow), r.Heal(cut)); err != nil {
			return err
		}
	}
	return nil
}

func TestASteeredFailureIsAnOrdinaryOne(t *testing.T) {
	// Leases are safe while clocks keep time, and these seeds draw no fault.
	pins := explore.Pins{Nodes: 3, Clients: 3, Options: map[string]string{"reads": "lease"}, Faults: []string{"none"}}
	require.Empty(t, tallyOf(t, steered(t, raft.Target, pins, nil), 1).Groups)

	g := steered(t, raft.Target, pins, deposeLeaders)
	tally := tallyOf(t, g, 1)
	require.Len(t, tally.Groups, 1, "each failure was audited, and none is one of determinism")
	group := tally.Groups[0]
	require.Equal(t, checkers.Linearizability, group.Check)
	require.Equal(t, tally, tallyOf(t, g, 3))

	found, err := distill.Unshrunk(raft.Target, group)
	require.NoError(t, err)
	path, err := distill.Save(raft.Target, found, t.TempDir())
	require.NoError(t, err)
	_, saved, err := scenario.Load(path, raft.Target)
	require.NoError(t, err)
	require.Nil(t, saved.Workload.List, "its clients draw their operations")
	replayed, err := scenario.Run(raft.Target, saved, scenario.Probes{})
	require.NoError(t, err)
	require.Equal(t, scenario.Recorded{Check: group.Check, Fingerprint: group.Fingerprint}, replayed.Record())
	require.Same(t, replayed, audit.Run(raft.Target, saved, replayed))

	ofSeed, err := g.Scenario(found.Seed)
	require.NoError(t, err)
	require.Equal(t, saved.Faults, ofSeed.Faults)

	shrunk, err := explore.Shrink(t.Context(), raft.Target, saved)
	require.NoError(t, err)
	require.LessOrEqual(t, shrunk.To.Faults, 2)
	story, err := report.Story(raft.Target, shrunk.Scenario)
	require.NoError(t, err)
	require.Contains(t, strings.Join(story, "\n"), "of true speed")
}

func TestSteeringThatOnlyLooksLeavesTheDrawnRun(t *testing.T) {
	look := func(r *steer.Run) error {
		for r.Await(sim.Forever, func() bool { return r.Leader() != 0 }) {
			r.Await(sim.Forever, func() bool { return r.Leader() == 0 })
		}
		return nil
	}
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		g := steered(t, target, explore.Pins{}, nil)
		for seed := range uint64(100) {
			drawn, want, err := (*hidden.Of(g)).Run(seed)
			require.NoError(t, err)
			s, got, err := steer.Steering(look).Play(target, drawn)
			require.NoError(t, err)
			require.Equal(t, drawn, s)
			require.Equal(t, want.Record(), got.Record(), "%s seed %d", target.Name, seed)
		}
	}
}

// injectLate returns the steering that injects a plan one fault at a time, each at some moment after the one before.
func injectLate(plan []faults.Fault) steer.Steering {
	return func(r *steer.Run) error {
		for _, f := range plan {
			r.Advance(r.Now() + r.Rand.Between(0, r.System().Timeout))
			if f.Do == "twin" { // A twin must exist from the start.
				continue
			}
			if _, err := r.Inject(f); err != nil {
				return err
			}
		}
		return nil
	}
}

// Drawn plans have every sort of fault: on triggers, following each other, aimed at roles, and lies made of old messages.
func TestWhateverIsInjectedReplays(t *testing.T) {
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		g := steered(t, target, explore.Pins{}, nil)
		for seed := range uint64(400) {
			start, err := g.Scenario(seed)
			require.NoError(t, err)
			steering := injectLate(start.Faults)
			start.Faults = nil
			if seed%2 == 0 {
				start.Calm = 0 // It begins when the steering is done.
			}
			s, want, err := steering.Play(target, start)
			require.NoError(t, err)
			file := scenario.Marshal(target, s)
			_, saved, err := scenario.Parse("saved", file, target)
			require.NoError(t, err)
			got, err := scenario.Run(target, saved, scenario.Probes{})
			require.NoError(t, err)
			require.Equal(t, want.Record(), got.Record(), "%s", file)
		}
	}
}

func TestASlipOfTheSteeringIsAnError(t *testing.T) {
	var submit steer.Steering = func(r *steer.Run) error {
		return r.Submit(workload.Op{Client: sim.ClientID(1), Do: "get", Key: "x"})
	}
	_, _, err := submit.Play(raft.Target, scenario.New(raft.Target))
	require.ErrorContains(t, err, "steering seed 1: the clients draw their operations")
}

func TestAwaitGivesUpAtItsDeadline(t *testing.T) {
	var wait steer.Steering = func(r *steer.Run) error {
		require.False(t, r.Await(time.Second, func() bool { return false }))
		require.Equal(t, time.Second, r.Now())
		return nil
	}
	_, result, err := wait.Play(raft.Target, scenario.New(raft.Target))
	require.NoError(t, err)
	require.Equal(t, scenario.Pass, result.Verdict)
}
