package shrink_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/shrink"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// doomed is a target whose nodes panic after a second whatever happens, so that every smaller scenario fails too.
func doomed(sound *scenario.Target) *scenario.Target {
	target := *sound
	target.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := sound.Setup(c)
		start := system.Start
		system.Start = func(env *sim.Env) sim.Node {
			env.After(time.Second, func() { panic("doomed") })
			return start(env)
		}
		return system, err
	}
	return &target
}

func TestShrinkingKeepsPins(t *testing.T) {
	two := 2
	target := doomed(pbft.Target)
	pins := explore.Pins{Nodes: 8, Byzantine: &two, Clients: 3, Options: map[string]string{"batch": "8", "reads": "ordered"}}
	g, err := explore.NewGenerator(target, pins)
	require.NoError(t, err)
	s, err := g.Scenario(1)
	require.NoError(t, err)
	_, s, err = scenario.Parse("saved", scenario.Marshal(target, s), target)
	require.NoError(t, err)
	s.Options["view-timeout"] = "250ms" // as by hand
	shrunk, err := explore.Shrink(t.Context(), target, s)
	require.NoError(t, err)
	small := shrunk.Scenario
	require.Equal(t, []int{8, 2, 3}, []int{small.Nodes, small.Byzantine.Named().Len(), small.Workload.Clients})
	require.Equal(t, map[string]string{"batch": "8", "reads": "ordered", "view-timeout": "250ms"}, small.Options)
	require.Empty(t, small.Faults)
}

func TestWhatWasAdmittedStaysAdmitted(t *testing.T) {
	drift := faults.Fault{Do: "drift", Node: "n1", Rate: 25 * sim.Percent}
	for name, c := range map[string]struct {
		target   *scenario.Target
		original func(*scenario.Scenario)
		smaller  func(*scenario.Scenario)
	}{
		"too few nodes for the liars": {
			pbft.Target,
			func(s *scenario.Scenario) { s.Nodes, s.Byzantine = 7, "n1,n2" },
			func(s *scenario.Scenario) { s.Nodes = 6 },
		},
		"a bound below the drift": {
			raft.Target,
			func(s *scenario.Scenario) {
				s.Options = map[string]string{"reads": "lease", "check-quorum": "true", "drift-bound": "25%"}
				s.Faults = []faults.Fault{drift}
			},
			func(s *scenario.Scenario) { delete(s.Options, "drift-bound") },
		},
		"a kind that was not asked for": {
			raft.Target,
			func(s *scenario.Scenario) {
				s.Pinned, s.Faults = []string{scenario.PinnedFaults}, []faults.Fault{{Do: "crash", Node: "n1"}}
			},
			func(s *scenario.Scenario) { s.Faults[0].Do = "isolate" },
		},
	} {
		original := scenario.New(c.target)
		c.original(original)
		smaller := original.Clone()
		require.True(t, shrink.Keeps(c.target, original, smaller), name)
		c.smaller(smaller)
		require.False(t, shrink.Keeps(c.target, original, smaller), name)
	}
}

// The failure needs two liars among four nodes or more, and fails as well in a cluster that cannot tolerate them.
func TestShrinkingStopsAtTheEdgeOfTheModel(t *testing.T) {
	target := *pbft.Target
	target.Faults = []*faults.Kind{{Name: "conspire", Needs: faults.KeyNode, Byzantine: true, Start: func(a *faults.Action) func() {
		if len(a.Node) == 2 {
			panic("two liars")
		}
		return nil
	}}}
	s := scenario.New(&target)
	s.Nodes, s.Byzantine, s.Faults = 9, "n1,n2", []faults.Fault{{Do: "conspire", Node: faults.All}}
	shrunk, err := explore.Shrink(t.Context(), &target, s)
	require.NoError(t, err)
	require.Equal(t, 7, shrunk.Scenario.Nodes)
}
