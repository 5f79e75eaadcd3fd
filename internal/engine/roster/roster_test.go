package roster_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

func tell(r *roster.Roster, node sim.ID, kind trace.Kind, epoch uint64) {
	r.Observe(node, &trace.Observation{Kind: kind, Args: [3]uint64{epoch}})
}

func TestTheTwoSensesOfLeader(t *testing.T) {
	r := roster.New(3, 3)
	leaders := func() []sim.ID {
		acting, _ := r.Acting(sim.FirstNodes(3))
		return []sim.ID{r.Latest(), r.Former(), acting}
	}
	require.Equal(t, []sim.ID{1, 0, 0}, leaders())
	tell(r, 2, trace.Leads, 1)
	tell(r, 3, trace.Leads, 3)
	require.Equal(t, []sim.ID{3, 2, 3}, leaders())
	tell(r, 1, trace.Leads, 2)
	require.Equal(t, []sim.ID{3, 2, 3}, leaders(), "a late winner of an old epoch changes nothing")
	require.EqualValues(t, 1, r.LatestAmong(sim.SetOf(1, 2)))
	tell(r, 3, trace.Crashes, 0)
	require.Equal(t, []sim.ID{3, 2, 1}, leaders())
	tell(r, 1, trace.Enters, 3)
	tell(r, 2, trace.StopsLeading, 1)
	require.Equal(t, []sim.ID{3, 2, 0}, leaders())
}

func TestAQuorumOfEveryConfiguration(t *testing.T) {
	r := roster.New(5, 3)
	quorate := func(sound ...sim.ID) bool {
		return r.Quorate(sim.FirstNodes(5), sim.SetOf(sound...), func(voters int) int { return voters/2 + 1 })
	}
	require.True(t, quorate(1, 2))
	joint := [3]uint64{uint64(sim.SetOf(1, 4, 5)), uint64(sim.FirstNodes(3))}
	r.Observe(1, &trace.Observation{Kind: trace.Reconfigures, Args: joint})
	require.False(t, quorate(1, 2))
	require.False(t, quorate(1, 4, 5))
	require.True(t, quorate(1, 2, 4))
}
