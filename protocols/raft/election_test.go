package raft

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestSection5_1_TermsOnlyRise(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	for _, kind := range []MessageKind{RequestVote, PreVote, AppendEntries} {
		answer := c.ask(Message{Kind: kind, From: 2, To: 1})
		require.Equal(t, Message{Kind: StaleTerm, From: 1, To: 2, Term: 1}, answer)
	}
	c.deliver(Message{Kind: StaleTerm, From: 2, To: 1, Term: 5})
	require.Equal(t, Follower, leader.role)
	require.EqualValues(t, 5, leader.term)
	require.Contains(t, leader.events, SteppedDown)
}

func TestSection5_2_OneVotePerTermEvenAfterACrash(t *testing.T) {
	c := newCluster(t, 3, Options{})
	request := func(from ID) bool { return !c.ask(Message{Kind: RequestVote, From: from, To: 1, Term: 1}).Reject }
	require.True(t, request(2))
	c.restart(1)
	require.False(t, request(3))
	require.True(t, request(2), "a repeated request is granted again")
	c.ask(Message{Kind: AppendEntries, From: 2, To: 1, Term: 1, Voters: SetOf(1, 2, 3)})
	require.False(t, request(3), "following keeps the vote")
}

func TestSection5_2_VotesCountOncePerVoterAndTerm(t *testing.T) {
	c := newCluster(t, 5, Options{})
	c.cut = SetOf(1)
	c.timeOut(1)
	c.timeOut(1)
	for _, m := range []Message{{From: 2, Term: 2}, {From: 2, Term: 2}, {From: 3, Term: 1}, {From: 9, Term: 2}} {
		m.Kind, m.To = VoteReply, 1
		c.deliver(m)
		require.Equal(t, Candidate, c.servers[1].role)
	}
	c.deliver(Message{Kind: VoteReply, From: 3, To: 1, Term: 2})
	require.Equal(t, Leader, c.servers[1].role)
}

func TestSection5_2_TimeoutsSpanTheRange(t *testing.T) {
	c := newCluster(t, 3, Options{})
	c.cut = SetOf(1)
	least, most := Never, time.Duration(0)
	for range 200 {
		c.timeOut(1)
		timeout := c.servers[1].Deadline() - c.now
		least, most = min(least, timeout), max(most, timeout)
	}
	require.InDelta(t, electionMin+5*time.Millisecond, least, float64(5*time.Millisecond))
	require.InDelta(t, electionMax-5*time.Millisecond, most, float64(5*time.Millisecond))
}

func TestSection5_4_1_VoteNeedsAnUpToDateLog(t *testing.T) {
	for name, tc := range map[string]struct {
		index, term uint64
		granted     bool
	}{
		"later term, shorter":  {1, 3, true},
		"same":                 {2, 2, true},
		"same term, shorter":   {1, 2, false},
		"earlier term, longer": {9, 1, false},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t, 3, Options{})
			c.seed(1, 3, 1, 2)
			deadline := c.servers[1].Deadline()
			answer := c.ask(Message{Kind: RequestVote, From: 2, To: 1, Term: 4, Index: tc.index, LogTerm: tc.term})
			require.Equal(t, tc.granted, !answer.Reject)
			require.Equal(t, tc.granted, c.servers[1].Deadline() != deadline, "only a granted vote resets the timer")
		})
	}
}

func TestPreVoteDisturbsNobody(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{PreVote: true})
	c.drop = func(m *Message) bool { return m.To == 3 && m.Kind == AppendEntries }
	for range 20 {
		c.heartbeat(1)
		c.tick(3, 0)
	}
	require.Equal(t, PreCandidate, c.servers[3].role)
	require.EqualValues(t, 1, c.servers[3].term)
	require.Equal(t, Leader, leader.role)
}

func TestPreVoteLearnsOfALaterTerm(t *testing.T) {
	c := newCluster(t, 2, Options{PreVote: true})
	c.seed(1, 1, 1)
	c.seed(2, 7)
	c.timeOut(1)
	c.elect(1)
	require.EqualValues(t, 8, c.servers[1].term)
}

func TestCheckQuorum(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{CheckQuorum: true})
	c.deliver(Message{Kind: RequestVote, From: 3, To: 2, Term: 9, Index: 9, LogTerm: 8})
	require.EqualValues(t, 1, c.servers[2].term, "a candidate is ignored while the leader lives")
	c.cut = SetOf(3)
	for range 20 {
		c.heartbeat(1)
	}
	require.Equal(t, Leader, leader.role)
	c.cut = SetOf(2, 3)
	c.timeOut(1)
	c.timeOut(1)
	require.Equal(t, Follower, leader.role)
}

func TestTransferCatchesUpTheSuccessorAndHoldsRequests(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{PreVote: true, CheckQuorum: true})
	c.cut = SetOf(3)
	c.write(1, "a")
	require.ErrorIs(t, leader.Transfer(c.now, 1), ErrBadSuccessor)
	require.ErrorIs(t, c.servers[2].Transfer(c.now, 3), ErrNotLeader)
	require.NoError(t, leader.Transfer(c.now, 3))
	require.ErrorIs(t, leader.Transfer(c.now, 2), ErrBusy)
	c.write(1, "b")
	require.Equal(t, []string{"a"}, leader.replies)
	c.cut = 0
	c.heartbeat(1)
	require.Equal(t, Leader, c.servers[3].role)
	require.Equal(t, []string{"a", "ab"}, leader.replies)
}

func TestTransferToADeadServerIsGivenUp(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	c.cut = SetOf(3)
	require.NoError(t, leader.Transfer(c.now, 3))
	c.write(1, "a")
	c.timeOut(1)
	require.Equal(t, []string{"a"}, leader.replies)
}

func TestFailedSyncStopsTheNode(t *testing.T) {
	c := newCluster(t, 3, Options{})
	s, full := c.servers[1], errors.New("disk full")
	s.syncErr = full
	err := s.Step(0, &Message{Kind: RequestVote, From: 2, To: 1, Term: 1})
	require.ErrorIs(t, err, ErrStopped)
	require.ErrorIs(t, err, full)
	s.syncErr = nil
	require.ErrorIs(t, s.Tick(time.Hour), ErrStopped)
	require.Empty(t, c.queue)
	require.NotContains(t, s.events, Voted)
	require.Equal(t, Never, s.Deadline())
}

func TestNothingIsWrittenAfterAFailedSync(t *testing.T) {
	s := newCluster(t, 1, Options{}).servers[1]
	s.syncErr = errors.New("disk full")
	require.ErrorIs(t, s.Tick(electionMax), ErrStopped)
	require.Len(t, s.writes, 1, "the vote, and no entry that could outlive it")
}

func TestStatus(t *testing.T) {
	c, leader := ledCluster(t, 2, Options{})
	require.Equal(t, Status{
		ID: 1, Role: Leader, Term: 1, Vote: 1, Leader: 1, Votes: SetOf(1, 2), LastContact: Never,
		Config: c.options.Initial, Commit: 1, Entries: []Entry{{Term: 1}}, LastIndex: 1, LastTerm: 1,
	}, leader.Status())
	c.heartbeat(1)
	require.Equal(t, c.now, c.servers[2].Status().LastContact)
}

func TestNewRefusesBadOptions(t *testing.T) {
	for want, spoil := range map[string]func(*Options){
		"ID 64":              func(o *Options) { o.ID = 64 },
		"are required":       func(o *Options) { o.Rand = nil },
		"not a range":        func(o *Options) { o.ElectionMax = 1 },
		"heartbeat 1s":       func(o *Options) { o.Heartbeat = time.Second },
		"clock drift 1s":     func(o *Options) { o.ClockDrift = time.Second },
		"cannot be negative": func(o *Options) { o.MaxEntries = -1 },
		"read mode 9":        func(o *Options) { o.Reads = 9 },
		"needs a voter":      func(o *Options) { o.Initial = Config{Learners: SetOf(1)} },
		"voter and learner":  func(o *Options) { o.Initial.Learners = SetOf(1) },
	} {
		options := newCluster(t, 1, Options{}).servers[1].opts
		spoil(&options)
		_, err := New(0, options)
		require.ErrorContains(t, err, want)
	}
}
