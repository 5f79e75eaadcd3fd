package raft

import (
	"testing"

	"github.com/stretchr/testify/require"
)

var threeVoters = Options{Initial: Config{Voters: SetOf(1, 2, 3)}}

func TestSection6_AJointChangeNeedsBothMajorities(t *testing.T) {
	for _, cut := range []Set{SetOf(2, 3), SetOf(4, 5)} {
		c, leader := ledCluster(t, 5, threeVoters)
		c.cut = cut
		require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1, 4, 5)}))
		c.write(1, "a")
		require.Empty(t, leader.replies)
		require.Equal(t, SetOf(1, 2, 3), leader.config.Outgoing)
		c.cut = 0
		c.heartbeat(1)
		require.Equal(t, []string{"a"}, leader.replies)
		require.Equal(t, Config{Voters: SetOf(1, 4, 5)}, c.servers[5].config)
	}
}

func TestALearnerNeitherCountsNorStands(t *testing.T) {
	c, leader := ledCluster(t, 2, Options{Initial: Config{Voters: SetOf(1)}})
	require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1), Learners: SetOf(2)}))
	c.enqueue(1, "a")
	require.Equal(t, []string{"a"}, leader.replies)
	c.heartbeat(1)
	require.Equal(t, "a", c.servers[2].state)
	c.timeOut(2)
	require.Equal(t, Follower, c.servers[2].role)

	require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1, 2)}))
	c.settle()
	c.elect(2)
}

func TestChangesGoOneAtATimeAndAfterACommit(t *testing.T) {
	c := newCluster(t, 3, Options{})
	leader, shrink := c.servers[1], Change{Voters: SetOf(1, 2)}
	require.ErrorIs(t, leader.Reconfigure(c.now, shrink), ErrNotLeader)
	c.drop = func(m *Message) bool { return m.Kind == AppendEntries }
	c.elect(1)
	require.ErrorIs(t, leader.Reconfigure(c.now, shrink), ErrBusy)
	c.drop = nil
	c.heartbeat(1)
	require.ErrorContains(t, leader.Reconfigure(c.now, Change{}), "needs a voter")
	require.NoError(t, leader.Reconfigure(c.now, shrink))
	require.ErrorIs(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1)}), ErrBusy)
}

func TestAConfigurationRollsBackWithItsEntry(t *testing.T) {
	c, old := ledCluster(t, 3, Options{})
	c.cut = SetOf(1)
	require.NoError(t, old.Reconfigure(c.now, Change{Voters: SetOf(1, 2)}))
	c.restart(1)
	require.Equal(t, SetOf(1, 2), old.config.Voters)
	c.elect(2)
	c.cut = 0
	c.heartbeat(2)
	require.Equal(t, SetOf(1, 2, 3), old.config.Voters)
}

func TestALeaderRemovesItself(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	c.cut = SetOf(3)
	require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(2, 3)}))
	c.settle()
	require.Equal(t, Leader, leader.role, "its own copy does not count")
	c.cut = 0
	c.heartbeat(1)
	c.timeOut(1)
	require.Equal(t, Follower, leader.role)
	c.elect(2)
}

func TestAServerBeingRemovedStandsWhileItIsNeeded(t *testing.T) {
	c, old := ledCluster(t, 2, Options{})
	require.NoError(t, old.Reconfigure(c.now, Change{Voters: SetOf(2)}))
	c.take()
	c.restart(1)
	c.timeOut(1)
	require.Contains(t, old.events, LeaderRemoved)
	c.elect(2)
}

func TestARemovedServerDeposesNobody(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1, 2)}))
	for range 20 {
		c.heartbeat(1)
		c.tick(3, 0)
	}
	require.Equal(t, Candidate, c.servers[3].role)
	require.Equal(t, Leader, leader.role)
}

func TestAFollowerThatIsBehindStillIgnoresARemovedServer(t *testing.T) {
	c, leader := ledCluster(t, 4, threeVoters)
	c.drop = func(m *Message) bool { return m.To == 4 && len(m.Entries) > 0 }
	require.NoError(t, leader.Reconfigure(c.now, Change{Voters: SetOf(1, 2), Learners: SetOf(4)}))
	c.heartbeat(1)
	require.True(t, c.servers[4].config.Voters.Has(3))
	c.deliver(Message{Kind: RequestVote, From: 3, To: 4, Term: 2})
	c.heartbeat(1)
	require.Equal(t, Leader, leader.role)
}

func TestAServerAboveMaxIDIsRefusedNotLeftOut(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	voters := SetOf(1, 2, 101)
	require.ErrorContains(t, leader.Reconfigure(c.now, Change{Voters: voters}), "above 63")
	require.ErrorContains(t, (&Options{Initial: Config{Voters: voters}}).Check(), "above 63")
}
