package simrapid_test

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/simtest/simrapid"
	"github.com/quorumsim/quorumsim/targets/raft"
	"github.com/quorumsim/quorumsim/workload"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// A failing stands in for the test of a property that is meant to fail.
type failing struct {
	rapid.TB
	complaints string
}

func (f *failing) Errorf(format string, args ...any) { f.complaints += fmt.Sprintf(format, args...) }
func (f *failing) Failed() bool                      { return f.complaints != "" }
func (f *failing) FailNow()                          {}
func (f *failing) Logf(string, ...any)               {}

func TestFindsAndShrinksAStaleRead(t *testing.T) {
	pins := simtest.Pins{Nodes: 3, Options: map[string]string{"reads": "local"}, Duration: 600 * time.Millisecond}
	scenarios := simrapid.Scenarios(raft.Target, pins)
	var first, last *scenario.Scenario
	outer := &failing{TB: t}
	rapid.Check(outer, func(t *rapid.T) {
		last = scenarios.Draw(t, "scenario")
		defer func() {
			if t.Failed() && first == nil {
				first = last
			}
		}()
		// The shrinker tries thousands that pass, and auditing those would take most of the time.
		if r, err := scenario.Run(raft.Target, last, scenario.Probes{}); err != nil || r.Verdict != scenario.Pass {
			simtest.Run(t, raft.Target, last)
		}
	})
	require.Contains(t, outer.complaints, "FAIL linearizability")
	t.Logf("from %d faults and %d operations:\n%s", len(first.Faults), len(first.Workload.List), outer.complaints)
	assert.Less(t, len(last.Workload.List), len(first.Workload.List))
	assert.LessOrEqual(t, len(last.Workload.List), 6)
	assert.LessOrEqual(t, len(last.Faults), 3)
	assert.Equal(t, "local", last.Options["reads"])
}

func TestRaftPassesAnyScenario(t *testing.T) {
	scenarios := simrapid.Scenarios(raft.Target, simtest.Pins{})
	seeds, faulty := map[uint64]bool{}, 0
	rapid.Check(t, func(t *rapid.T) {
		s := scenarios.Draw(t, "scenario")
		simtest.Run(t, raft.Target, s)
		seeds[s.Seed], faulty = true, faulty+min(len(s.Faults), 1)
	})
	assert.Greater(t, len(seeds), 95, "seeds must not repeat")
	assert.Greater(t, faulty, 70)
}

func TestPlansAndWorkloadsFitTheirBase(t *testing.T) {
	base := scenario.New(raft.Target)
	base.Nodes, base.Workload.Clients = 2, 1
	plans, workloads := simrapid.Faults(raft.Target, base, "crash", "reconfigure"), simrapid.Workloads(raft.Target, base)
	faults, operations := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		s := base.Clone()
		s.Faults, s.Workload = plans.Draw(t, "faults"), workloads.Draw(t, "workload")
		require.NoError(t, raft.Target.Validate(s))
		for _, f := range s.Faults {
			require.Contains(t, []string{"crash", "reconfigure"}, f.Do)
		}
		faults, operations = faults+len(s.Faults), operations+len(s.Workload.List)
	})
	assert.Greater(t, min(faults, operations), 100)
}

func driven(options map[string]string, finished func(*simtest.Cluster)) func(*rapid.T) {
	return func(t *rapid.T) {
		s := scenario.New(raft.Target)
		s.Options = options
		c := simtest.NewCluster(t, raft.Target, s)
		t.Cleanup(func() { finished(c) })
		c.Put("x", "0")
		node, written := rapid.SampledFrom(c.Nodes()), 0
		t.Repeat(map[string]func(*rapid.T){
			"run":     func(t *rapid.T) { c.RunFor(time.Duration(rapid.IntRange(1, 500).Draw(t, "ms")) * time.Millisecond) },
			"crash":   func(t *rapid.T) { c.Crash(node.Draw(t, "node")) },
			"isolate": func(t *rapid.T) { c.Isolate(node.Draw(t, "node")) },
			"heal":    func(*rapid.T) { c.Heal() },
			"put": func(*rapid.T) {
				written++
				c.Submit(workload.Op{Do: "put", Key: "x", Value: strconv.Itoa(written)})
			},
			"get": func(t *rapid.T) {
				c.Submit(workload.Op{Client: sim.ClientID(2), To: node.Draw(t, "node"), Do: "get", Key: "x"})
			},
		})
	}
}

// Finishing a cluster runs its scenario again and demands the same run, so this also shows that any script replays.
func TestStateMachinePasses(t *testing.T) {
	operations := 0
	rapid.Check(t, driven(nil, func(c *simtest.Cluster) { operations += len(c.Finish().History) }))
	assert.Greater(t, operations, 300)
}

func TestStateMachineShrinksAStaleRead(t *testing.T) {
	var last *simtest.Cluster
	outer := &failing{TB: t}
	rapid.Check(outer, driven(map[string]string{"reads": "local"}, func(c *simtest.Cluster) { last = c }))
	require.Contains(t, outer.complaints, "FAIL linearizability")
	s := last.Scenario()
	assert.LessOrEqual(t, len(s.Faults)+len(s.Workload.List), 5)
	r, err := scenario.Run(raft.Target, s, scenario.Probes{})
	require.NoError(t, err)
	assert.Equal(t, checkers.Linearizability, r.Check())
}
