package raft

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

func TestANodeIsErasedOnlyOnceNobodyCanCountOnIt(t *testing.T) {
	const (
		header   = "format: 1\ntarget: raft\nnodes: 3\nspares: 2\ncalm: 6s\nfaults:\n"
		lead     = "- {at: 500ms, do: transfer, node: leader, to: n1}\n"
		removeN3 = "- {at: 1s, do: reconfigure, node: leader, remove: n3}\n"
		eraseN3  = "- {at: 2s, do: replace, node: n3, for: 1s}\n"
		// n2 still takes n1, n2 and n3 for the voters, so an empty n3 would elect it.
		leaveN2Behind = "- {at: 900ms, do: isolate, node: n2, for: 3s}\n" +
			"- {at: 1s, do: reconfigure, node: leader, add: [n4, n5], remove: n3}\n"
		removeBoth = "- {at: 1s, do: reconfigure, node: leader, remove: [n2, n3]}\n"
	)
	for name, tc := range map[string]struct {
		faults           string
		erased, rejoined sim.NodeSet
	}{
		"a member":                      {faults: eraseN3},
		"a spare that never joined":     {faults: "- {at: 2s, do: replace, node: n4}\n"},
		"every node":                    {faults: "- {at: 2s, do: replace, how: cycle, node: [n1, n2, n3]}\n"},
		"removed":                       {faults: removeN3 + eraseN3, erased: sim.SetOf(3)},
		"removed, and added again":      {faults: removeN3 + "- {at: 1500ms, do: reconfigure, node: leader, add: n3}\n" + eraseN3},
		"the removal cannot commit":     {faults: "- {at: 990ms, do: isolate, node: n2}\n" + removeN3 + eraseN3},
		"a member is down":              {faults: removeN3 + "- {at: 1500ms, do: crash, node: n2}\n" + eraseN3},
		"a member missed the removal":   {faults: leaveN2Behind + eraseN3},
		"until that member has learned": {faults: leaveN2Behind + "- {at: 2s, do: replace, node: n3}\n", erased: sim.SetOf(3)},
		"another left with it":          {faults: removeBoth + eraseN3},
		"both together":                 {faults: removeBoth + "- {at: 2s, do: replace, node: [n2, n3]}\n", erased: sim.SetOf(2, 3)},
		"the whole cycle": {
			faults: "- {at: 1s, do: replace, how: cycle, node: n1, add: n4, by: 1s}\n", erased: sim.SetOf(1), rejoined: sim.SetOf(1),
		},
	} {
		t.Run(name, func(t *testing.T) {
			_, s, err := scenario.Parse("replace.yaml", []byte(header+lead+tc.faults), Target)
			require.NoError(t, err)
			marked := map[string]sim.NodeSet{}
			var x *scenario.Execution
			x, err = inspect.Start(Target, s, inspect.Hooks{Observe: func(env *kernel.Instance, o *trace.Observation) {
				if o.Kind == trace.Marks {
					marked[inspect.Kernel(x).Text(o.Name)] |= sim.SetOf(env.ID())
				}
			}})
			require.NoError(t, err)
			require.Equal(t, scenario.Pass, x.Finish().Verdict)
			require.Equal(t, tc.erased, marked[replaced])
			require.Equal(t, tc.rejoined, marked[rejoins])
		})
	}
}
