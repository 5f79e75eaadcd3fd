package checkers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
)

type report struct {
	node sim.ID
	kind sim.Kind
	a, b uint64
}

func (r report) observation() *sim.Observation {
	return &sim.Observation{Kind: r.kind, Peer: sim.ClientID(1), Args: [3]uint64{r.a, r.b}}
}

func TestInvariants(t *testing.T) {
	far := sim.Epoch(1<<30, 2)
	for name, c := range map[string]struct {
		reports []report // only the last may be a violation
		check   string
	}{
		"two leaders":               {[]report{{1, sim.Leads, 3, 0}, {2, sim.Leads, 4, 0}, {1, sim.Leads, 3, 0}, {2, sim.Leads, 3, 0}}, checkers.ElectionSafety},
		"two leaders at a height":   {[]report{{1, sim.Leads, far, 0}, {2, sim.Leads, 2, 0}, {2, sim.Leads, far, 0}}, checkers.ElectionSafety},
		"an earlier epoch":          {[]report{{1, sim.Enters, 3, 0}, {1, sim.Crashes, 0, 0}, {1, sim.Enters, 2, 0}, {1, sim.Enters, 1, 0}}, checkers.EpochOrder},
		"two digests":               {[]report{{1, sim.Commits, 1, 7}, {2, sim.Commits, 1, 7}, {3, sim.Commits, 1, 8}}, checkers.Agreement},
		"a node contradicts itself": {[]report{{1, sim.Commits, 1, 7}, {1, sim.Crashes, 0, 0}, {1, sim.Commits, 1, 8}}, checkers.Agreement},
		"a far index is remembered": {[]report{{1, sim.Commits, 1500, 7}, {1, sim.Commits, 1000, 1}, {1, sim.Commits, 1600, 1}, {2, sim.Commits, 1500, 8}}, checkers.Agreement},
		"two states":                {[]report{{1, sim.HasState, 1, 7}, {2, sim.HasState, 1, 8}}, checkers.StateAgreement},
		"two indexes":               {[]report{{1, sim.Applies, 1, 1}, {2, sim.Applies, 2, 1}}, checkers.AtMostOnce},
		"twice in a batch":          {[]report{{1, sim.Applies, 1, 1}, {1, sim.Applies, 1, 2}, {1, sim.Applies, 1, 1}}, checkers.AtMostOnce},
		"again after a snapshot":    {[]report{{1, sim.Applies, 1, 1}, {2, sim.Restores, 1, 0}, {2, sim.Applies, 1, 1}}, checkers.AtMostOnce},
		"never sent":                {[]report{{1, sim.Applies, 1, 3}}, checkers.Validity},
		"backwards":                 {[]report{{1, sim.Applies, 2, 1}, {1, sim.Applies, 1, 2}}, checkers.ApplyOrder},
		"again after a restart":     {[]report{{1, sim.Applies, 1, 1}, {1, sim.Applies, 2, 2}, {1, sim.Crashes, 0, 0}, {1, sim.Applies, 1, 1}}, ""},
		"a jump at a restore":       {[]report{{1, sim.Restores, 9, 0}, {1, sim.Applies, 10, 1}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			v := checkers.NewInvariants(sim.New(sim.Config{}), checkers.Words{}, 3, 1)
			v.DemandRisingEpochs()
			v.Invoked(sim.ClientID(1))
			v.Invoked(sim.ClientID(1))
			for step, r := range c.reports {
				broken := v.Observe(r.node, step, r.observation())
				if step < len(c.reports)-1 || c.check == "" {
					require.Nil(t, broken)
					continue
				}
				require.NotNil(t, broken)
				require.Equal(t, c.check, broken.Check)
				require.Contains(t, broken.Message, r.node.String())
			}
		})
	}
}

func TestProgress(t *testing.T) {
	majority := func(voters int) int { return voters/2 + 1 }
	p := checkers.NewProgress(5, 3)
	require.True(t, p.Quorate(sim.SetOf(1, 2), majority))
	p.Observe(1, &sim.Observation{Kind: sim.Reconfigures, Args: [3]uint64{uint64(sim.SetOf(1, 4, 5)), uint64(sim.FirstNodes(3))}})
	require.False(t, p.Quorate(sim.SetOf(1, 2), majority))
	require.False(t, p.Quorate(sim.SetOf(1, 4, 5), majority))
	require.True(t, p.Quorate(sim.SetOf(1, 2, 4), majority))

	p.Observe(1, report{kind: sim.Commits, a: 5}.observation())
	p.Observe(4, report{kind: sim.Restores, a: 5}.observation())
	require.Equal(t, sim.SetOf(5), p.Behind(sim.FirstNodes(5), p.Highest()))
	p.Observe(4, report{kind: sim.Crashes}.observation())
	require.Equal(t, sim.SetOf(4, 5), p.Behind(sim.FirstNodes(5), p.Highest()))
}
