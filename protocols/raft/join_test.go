package raft

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"
)

// foundedCluster starts size empty servers, and has server 1 found a cluster and lead it.
func foundedCluster(t *testing.T, size ID, founders Set, options Options) *cluster {
	c := startServers(t, size, options)
	require.NoError(t, c.servers[1].Bootstrap(c.now, Config{Voters: founders}))
	c.elect(1)
	return c
}

func (c *cluster) moveTo(leader ID, voters ...ID) {
	c.t.Helper()
	require.NoError(c.t, c.servers[leader].Reconfigure(c.now, Change{Voters: SetOf(voters...)}))
	c.settle()
}

// movedCluster was founded by server 1 alone, which wrote "ab" and handed it on to 2, 3 and 4. Server 2 leads, and 1 is empty.
func movedCluster(t *testing.T, options Options) *cluster {
	c := foundedCluster(t, 4, SetOf(1), options)
	c.write(1, "ab")
	c.moveTo(1, 2, 3, 4)
	c.elect(2)
	c.replace(1)
	return c
}

// keep makes the network hold back the messages that match, until the test delivers them.
func (c *cluster) keep(matches func(*Message) bool) *[]Message {
	var kept []Message
	c.drop = func(m *Message) bool {
		if matches(m) {
			kept = append(kept, *m)
		}
		return matches(m)
	}
	return &kept
}

func TestAnEmptyServerWithAFoundersIDLeadsNobody(t *testing.T) {
	c := movedCluster(t, Options{})
	empty := c.servers[1]
	for range 2 {
		c.timeOut(1)
		c.deliver(Message{Kind: TimeoutNow, From: 2, To: 1, Term: empty.term})
		c.write(1, "x")
		require.Equal(t, Follower, empty.role)
		require.Zero(t, empty.Status().Config)
		require.Empty(t, empty.replies)
		c.restart(1)
	}
	c.moveTo(2, 1, 2, 3, 4)
	c.write(2, "c")
	c.heartbeat(2)
	require.Equal(t, "abc", empty.state)
	c.elect(1)
}

func TestAJoinerNeverStandsInAnOldConfiguration(t *testing.T) {
	for name, options := range map[string]Options{
		"by the log":         {MaxEntries: 1, SnapshotInterval: NoSnapshots},
		"by an old snapshot": {MaxEntries: 1, SnapshotInterval: 5, SnapshotTrailing: 3},
	} {
		t.Run(name, func(t *testing.T) {
			for passed := range 10 {
				c := movedCluster(t, options)
				require.Equal(t, Config{Voters: SetOf(1)}, c.servers[2].snapshot.Config)
				heard := 0
				c.drop = func(m *Message) bool {
					if m.To == 1 {
						heard++
					}
					return m.To == 1 && heard > passed
				}
				c.moveTo(2, 1, 2, 3, 4)
				c.cut = SetOf(1)
				c.restart(1)
				c.timeOut(1)
				require.NotEqual(t, Leader, c.servers[1].role, "after %d messages", passed)
			}
		})
	}
}

func TestAJoinerKnowsTheConfigurationAtEveryIndex(t *testing.T) {
	c := foundedCluster(t, 2, SetOf(1), Options{SnapshotInterval: NoSnapshots})
	c.write(1, "ab")
	c.options.SnapshotInterval, c.options.SnapshotTrailing = 4, 2
	c.restart(2)
	c.moveTo(1, 1, 2)
	c.heartbeat(1)
	joiner := c.servers[2]
	require.EqualValues(t, 2, joiner.snapshot.Index)
	require.Equal(t, Config{Voters: SetOf(1)}, joiner.snapshot.Config)
	require.Equal(t, Config{Voters: SetOf(1, 2)}, joiner.config)
}

func TestAJoinerWhoseAdditionIsUndoneFallsBackOnTheFounders(t *testing.T) {
	c := foundedCluster(t, 4, SetOf(1, 2, 3), Options{})
	c.cut = SetOf(2, 3)
	c.moveTo(1, 1, 2, 3, 4)
	c.deliver(Message{Kind: AppendEntries, From: 2, To: 4, Term: 2, Index: 1, LogTerm: 1, Entries: []Entry{{Term: 2}}})
	c.restart(4)
	c.timeOut(4)
	require.Equal(t, Config{Voters: SetOf(1, 2, 3)}, c.servers[4].config)
	require.Equal(t, Follower, c.servers[4].role)
}

func TestAJoinerVotesWhenNoLeaderCanDoWithout(t *testing.T) {
	c := foundedCluster(t, 2, SetOf(1), Options{})
	c.cut = SetOf(2)
	c.moveTo(1, 1, 2)
	c.restart(1)
	c.cut = 0
	c.elect(1)
	c.write(1, "a")
	require.Equal(t, []string{"a"}, c.servers[1].replies)
}

func TestALateIntroductionOfAnEarlierServerIsRefused(t *testing.T) {
	c := foundedCluster(t, 2, SetOf(1), Options{})
	late := c.keep(func(m *Message) bool { return m.Kind == Introduce })
	c.moveTo(1, 1, 2)
	c.drop = nil
	c.heartbeat(1)
	c.moveTo(1, 1)
	c.replace(2)
	c.deliver((*late)[0])
	c.settle()
	require.Zero(t, c.servers[2].config)
}

func TestLateAnswersOfAnEarlierServerNeitherCommitNorHoldUpItsSuccessor(t *testing.T) {
	c := foundedCluster(t, 2, SetOf(1, 2), Options{})
	leader := c.servers[1]
	late := c.keep(func(m *Message) bool { return m.Kind == AppendReply })
	c.write(1, "a")
	c.drop = nil
	c.moveTo(1, 1)
	c.replace(2)
	c.cut = SetOf(2)
	c.moveTo(1, 1, 2)
	c.write(1, "b")
	c.deliver((*late)[0])
	require.Equal(t, "a", leader.state)
	c.cut = 0
	c.heartbeat(1)
	c.heartbeat(1)
	require.Equal(t, "ab", c.servers[2].state)
}

func TestAnEmptyServerKeepsThePromiseBehindALease(t *testing.T) {
	c := movedCluster(t, Options{Reads: ReadByLease})
	request := Message{Kind: RequestVote, From: 3, To: 1, Term: 9}
	c.deliver(request)
	require.Empty(t, c.queue)
	c.now += electionMin
	require.False(t, c.ask(request).Reject)
}

func TestBootstrapIsDurableAndHappensOnce(t *testing.T) {
	c := startServers(t, 3, Options{})
	founders := Config{Voters: SetOf(1, 2)}
	require.ErrorContains(t, c.servers[1].Bootstrap(0, Config{}), "needs a voter")
	require.ErrorContains(t, c.servers[1].Bootstrap(0, Config{Voters: SetOf(1), Outgoing: SetOf(2)}), "cannot be joint")
	require.ErrorContains(t, c.servers[3].Bootstrap(0, founders), "one of its voters")
	c.servers[1].syncErr = errors.New("disk full")
	require.ErrorIs(t, c.servers[1].Bootstrap(0, founders), ErrStopped)
	c.restart(1)
	require.NoError(t, c.servers[1].Bootstrap(0, founders))
	c.restart(1)
	require.ErrorIs(t, c.servers[1].Bootstrap(0, founders), ErrBootstrapped)
	c.drop = func(m *Message) bool { return m.Kind == AppendEntries }
	c.elect(1)
	require.ErrorIs(t, c.servers[2].Bootstrap(c.now, Config{Voters: SetOf(2)}), ErrBootstrapped, "it has voted")
}

func TestServersThatRunWithInitialTakeInOneWithout(t *testing.T) {
	c, _ := ledCluster(t, 2, Options{Initial: Config{Voters: SetOf(1)}})
	c.write(1, "a")
	c.restart(1)
	c.elect(1)
	c.options.Initial = Config{}
	c.replace(2)
	c.moveTo(1, 1, 2)
	require.Equal(t, "a", c.servers[2].state)

	forgetful := c.servers[1].opts
	forgetful.Initial = Config{}
	_, err := New(c.now, forgetful)
	require.ErrorContains(t, err, "set Options.Initial")
}
