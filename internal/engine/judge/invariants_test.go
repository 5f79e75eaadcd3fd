package judge_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/judge"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

type report struct {
	node sim.ID
	kind trace.Kind
	a, b uint64
}

func (r report) observation() *trace.Observation {
	return &trace.Observation{Kind: r.kind, Peer: sim.ClientID(1), Args: [3]uint64{r.a, r.b}}
}

func TestInvariants(t *testing.T) {
	far := sim.Epoch(1<<30, 2)
	for name, c := range map[string]struct {
		check   string
		reports []report // only the last may be a violation
	}{
		"two leaders": {checkers.ElectionSafety, []report{
			{1, trace.Leads, 3, 0}, {2, trace.Leads, 4, 0}, {1, trace.Leads, 3, 0}, {2, trace.Leads, 3, 0},
		}},
		"two leaders at a height": {checkers.ElectionSafety, []report{
			{1, trace.Leads, far, 0}, {2, trace.Leads, 2, 0}, {2, trace.Leads, far, 0},
		}},
		"an earlier epoch": {checkers.EpochOrder, []report{
			{1, trace.Enters, 3, 0}, {1, trace.Crashes, 0, 0}, {1, trace.Enters, 2, 0}, {1, trace.Enters, 1, 0},
		}},
		"two digests": {checkers.Agreement, []report{
			{1, trace.Commits, 1, 7}, {2, trace.Commits, 1, 7}, {3, trace.Commits, 1, 8},
		}},
		"a node contradicts itself": {checkers.Agreement, []report{
			{1, trace.Commits, 1, 7}, {1, trace.Crashes, 0, 0}, {1, trace.Commits, 1, 8},
		}},
		"a far index is remembered": {checkers.Agreement, []report{
			{1, trace.Commits, 1500, 7}, {1, trace.Commits, 1000, 1}, {1, trace.Commits, 1600, 1}, {2, trace.Commits, 1500, 8},
		}},
		"two states": {checkers.StateAgreement, []report{
			{1, trace.HasState, 1, 7}, {2, trace.HasState, 1, 8},
		}},
		"two indexes": {checkers.AtMostOnce, []report{
			{1, trace.Applies, 1, 1}, {2, trace.Applies, 2, 1},
		}},
		"twice in a batch": {checkers.AtMostOnce, []report{
			{1, trace.Applies, 1, 1}, {1, trace.Applies, 1, 2}, {1, trace.Applies, 1, 1},
		}},
		"again after a snapshot": {checkers.AtMostOnce, []report{
			{1, trace.Applies, 1, 1}, {2, trace.Restores, 1, 0}, {2, trace.Applies, 1, 1},
		}},
		"never sent": {checkers.Validity, []report{
			{1, trace.Applies, 1, 3},
		}},
		"backwards": {checkers.ApplyOrder, []report{
			{1, trace.Applies, 2, 1}, {1, trace.Applies, 1, 2},
		}},
		"again after a restart": {"", []report{
			{1, trace.Applies, 1, 1}, {1, trace.Applies, 2, 2}, {1, trace.Crashes, 0, 0}, {1, trace.Applies, 1, 1},
		}},
		"a jump at a restore": {"", []report{
			{1, trace.Restores, 9, 0}, {1, trace.Applies, 10, 1},
		}},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge.NewInvariants(kernel.New(kernel.Config{}), checkers.Words{}, 3, 1)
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
	p := judge.NewProgress(5)
	p.Observe(1, report{kind: trace.Commits, a: 5}.observation())
	p.Observe(4, report{kind: trace.Restores, a: 5}.observation())
	require.Equal(t, sim.SetOf(5), p.Behind(sim.SetOf(1, 4, 5), p.Highest()))
	p.Observe(4, report{kind: trace.Crashes}.observation())
	require.Equal(t, sim.SetOf(4, 5), p.Behind(sim.SetOf(1, 4, 5), p.Highest()))
}
