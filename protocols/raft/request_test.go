package raft

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSection8_ARequestTakesEffectOnce(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	first := Request{Client: 7, Seq: 1, Command: []byte("a")}
	c.drop = func(m *Message) bool { return m.Kind == AppendReply }
	c.submit(1, first)
	c.submit(1, first)
	c.submit(2, first)
	c.settle()
	require.EqualValues(t, 2, leader.log.last(), "one leader logs it once")
	c.drop = nil
	c.heartbeat(1)
	c.submit(3, first)
	c.settle()
	for _, s := range c.servers[1:] {
		require.Equal(t, []string{"a"}, s.replies)
	}

	c.submit(1, Request{Client: 7, Seq: 3, Command: []byte("c")})
	c.submit(1, Request{Client: 7, Seq: 2, Command: []byte("b")})
	c.settle()
	require.Equal(t, "ac", leader.state, "an abandoned request cannot follow its successor")
	require.Equal(t, []string{"a", "ac"}, leader.replies)
}

func TestSection8_ARequestThatTwoLeadersLoggedTakesEffectOnce(t *testing.T) {
	c, _ := ledCluster(t, 3, Options{})
	request := Request{Client: 7, Seq: 1, Command: []byte("a")}
	c.drop = func(m *Message) bool { return m.Kind == AppendReply }
	c.submit(1, request)
	c.settle()
	c.elect(2)
	c.submit(2, request)
	c.drop = nil
	c.heartbeat(2)
	require.Contains(t, c.servers[2].events, DuplicateSkipped)
	require.Equal(t, []string{"a"}, c.servers[2].replies)
}

func TestRequestsAreHeldUntilThereIsALeader(t *testing.T) {
	c := newCluster(t, 3, Options{})
	c.write(1, "a")
	c.write(2, "b")
	c.elect(1)
	require.Equal(t, []string{"a"}, c.servers[1].replies)
	require.Equal(t, []string{"ab"}, c.servers[2].replies)
}

func TestHeldRequestsAreBounded(t *testing.T) {
	c := newCluster(t, 3, Options{HoldTimeout: time.Millisecond, MaxPending: 2})
	s := c.servers[1]
	s.events = nil
	c.write(1, "abc")
	require.Equal(t, time.Millisecond, s.Deadline())
	c.tick(1, time.Millisecond)
	require.Equal(t, []EventKind{RequestHeld, RequestHeld, RequestShed, RequestExpired, RequestExpired}, s.events)
	c.elect(1)
	require.Empty(t, s.state)
}

func TestSection8_ADeposedLeaderServesNoRead(t *testing.T) {
	for mode, how := range map[ReadMode]EventKind{ReadByLog: ServedByLog, ReadByIndex: ServedByIndex, ReadByLease: ServedByLease} {
		c, old := ledCluster(t, 3, Options{Reads: mode})
		c.write(1, "a")
		require.Equal(t, []string{"a"}, c.read(3))
		require.Contains(t, old.events, how)

		c.cut = SetOf(1)
		c.elect(2)
		c.write(2, "b")
		require.Empty(t, c.read(1))
		c.cut = 0
		require.Equal(t, []string{"ab"}, c.read(2))
		require.NotContains(t, old.replies, "a")
	}
}

func TestSection8_ANewLeaderCommitsBeforeItReads(t *testing.T) {
	c, _ := ledCluster(t, 3, Options{})
	c.write(1, "a")
	c.cut = SetOf(1)
	c.drop = func(m *Message) bool { return len(m.Entries) > 0 }
	c.elect(2)
	require.Empty(t, c.read(2))
	c.drop = nil
	c.heartbeat(2)
	require.Equal(t, []string{"a"}, c.servers[2].replies)
}

func TestALeaseRunsFromWhenTheHeartbeatWasSent(t *testing.T) {
	const drift = 20 * time.Millisecond
	c, leader := ledCluster(t, 3, Options{Reads: ReadByLease, ClockDrift: drift})
	c.now += time.Second
	require.NoError(t, leader.Tick(c.now))
	c.now += electionMin - drift - 1
	c.settle()
	c.cut = SetOf(1)
	require.Len(t, c.read(1), 1)
	c.now++
	require.Empty(t, c.read(1))
}

func TestALeaseBindsFollowers(t *testing.T) {
	for name, disturb := range map[string]func(*cluster){
		"across a restart": func(c *cluster) { c.restart(2) },
		"in a later term":  func(c *cluster) { c.deliver(Message{Kind: StaleTerm, From: 3, To: 2, Term: 2}) },
	} {
		c, _ := ledCluster(t, 3, Options{Reads: ReadByLease})
		disturb(c)
		request := Message{Kind: RequestVote, From: 3, To: 2, Term: 2, Index: 1, LogTerm: 1}
		c.deliver(request)
		require.Empty(t, c.queue, name)
		c.now += electionMin
		require.False(t, c.ask(request).Reject, name)
	}
}

func TestALeaseDoesNotReturnAfterAFailedTransfer(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{Reads: ReadByLease})
	require.NoError(t, leader.Transfer(c.now, 2))
	late := c.take()[0]
	c.timeOut(1)
	c.cut = SetOf(1)
	c.deliver(late)
	c.settle()
	c.write(2, "a")
	require.Equal(t, []string{"a"}, c.servers[2].replies)
	require.Empty(t, c.read(1))
}
