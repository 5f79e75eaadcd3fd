package raft

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestFigure7_EveryLogEndsAsTheLeaders(t *testing.T) {
	logs := [][]uint64{
		{1, 1, 1, 4, 4, 5, 5, 6, 6, 6},
		{1, 1, 1, 4, 4, 5, 5, 6, 6},
		{1, 1, 1, 4},
		{1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 6},
		{1, 1, 1, 4, 4, 5, 5, 6, 6, 6, 7, 7},
		{1, 1, 1, 4, 4, 4, 4},
		{1, 1, 1, 2, 2, 2, 3, 3, 3, 3, 3},
	}
	repair := func(options Options) (rejections int) {
		c := newCluster(t, 7, options)
		for i, terms := range logs {
			c.seed(ID(i+1), 7, terms...)
		}
		c.drop = func(m *Message) bool {
			if m.Kind == AppendReply && m.Reject {
				rejections++
			}
			return false
		}
		c.elect(1)
		for id := ID(1); id <= 7; id++ {
			c.restart(id)
			require.Equal(t, append(slices.Clone(logs[0]), 8), c.servers[id].terms(), "server %d", id)
		}
		return rejections
	}
	require.Equal(t, 4, repair(Options{}), "one rejection for each of a, b, e and f")
	require.Equal(t, 1+6+5+7, repair(Options{SlowBacktracking: true, MaxEntries: 1, MaxInflight: 1}))
}

// figure8 plays the figure up to (c): S1 leads term 4, and its entry of term 2 is on S1, S2 and
// S3. Appends that carry its entry of term 4 are lost.
func figure8(t *testing.T) *cluster {
	c := newCluster(t, 5, Options{MaxEntries: 1})
	c.seed(1, 3, 1, 2)
	c.seed(2, 2, 1, 2)
	c.seed(3, 3, 1)
	c.seed(4, 3, 1)
	c.seed(5, 3, 1, 3)
	c.cut = SetOf(4, 5)
	c.drop = func(m *Message) bool { return len(m.Entries) > 0 && m.Entries[0].Term == 4 }
	c.elect(1)
	c.heartbeat(1)
	require.Equal(t, []uint64{1, 2}, c.servers[3].terms())
	require.EqualValues(t, 2, c.servers[1].majorityMatch(c.options.Initial.Voters))
	c.drop = nil
	return c
}

func TestFigure8_AnOldEntryOnAMajorityCanBeOverwritten(t *testing.T) {
	c := figure8(t)
	require.Zero(t, c.servers[1].commit)
	c.cut = SetOf(1)
	c.timeOut(5)
	c.elect(5)
	for _, s := range c.servers[2:] {
		require.Equal(t, []uint64{1, 3, 5}, s.terms())
	}
}

func TestFigure8_AnEntryOfTheLeadersTermCommitsBoth(t *testing.T) {
	c := figure8(t)
	c.heartbeat(1)
	require.EqualValues(t, 3, c.servers[1].commit)
	c.cut = SetOf(1)
	for range 5 {
		c.timeOut(5)
		require.Equal(t, Candidate, c.servers[5].role)
	}
}

func TestSection5_3_ALateAppendTakesNothingAway(t *testing.T) {
	c := newCluster(t, 3, Options{})
	c.seed(2, 1, 1, 1, 1)
	answer := c.ask(Message{Kind: AppendEntries, From: 1, To: 2, Term: 1, Entries: []Entry{{Term: 1}}})
	require.EqualValues(t, 1, answer.Index)
	require.Equal(t, []uint64{1, 1, 1}, c.servers[2].terms())
}

func TestSection5_3_AFollowerCommitsOnlyWhatWasVerified(t *testing.T) {
	c := newCluster(t, 3, Options{})
	c.seed(2, 1, 1, 1, 1)
	require.True(t, c.ask(Message{Kind: AppendEntries, From: 1, To: 2, Term: 2, Index: 3, LogTerm: 2, Commit: 3}).Reject)
	require.Zero(t, c.servers[2].commit)
	c.ask(Message{Kind: AppendEntries, From: 1, To: 2, Term: 2, Index: 1, LogTerm: 1, Commit: 3})
	require.EqualValues(t, 1, c.servers[2].commit)
}

func TestTruncationLeavesSentEntriesAlone(t *testing.T) {
	c, leader := ledCluster(t, 3, Options{})
	c.enqueue(1, "a")
	sent := c.take()[0]
	c.cut = SetOf(1)
	c.elect(2)
	c.cut = 0
	c.heartbeat(2)
	require.Equal(t, []uint64{1, 2}, leader.terms())
	require.Equal(t, "a", string(sent.Entries[0].Command))
	require.Empty(t, leader.replies, "another entry committed at the write's index")
}

func TestALeaderSendsBeforeItSyncsAndCountsItselfAfter(t *testing.T) {
	for size, sends := range map[ID]int{1: 0, 3: 2} {
		c, leader := ledCluster(t, size, Options{})
		leader.syncErr = ErrBusy
		require.ErrorIs(t, leader.Submit(c.now, Request{Seq: 1}), ErrStopped)
		require.Len(t, c.queue, sends)
		require.Empty(t, leader.replies)
	}
}

func TestALostAppendIsSentAgainWithoutASearch(t *testing.T) {
	c, leader := ledCluster(t, 2, Options{SlowBacktracking: true})
	c.enqueue(1, "abcde")
	c.queue = c.queue[4:]
	c.deliver(c.take()[0])
	require.Len(t, c.ask(c.take()[0]).Entries, 5)
	require.EqualValues(t, 2, leader.progress[2].next)
}

func TestFlowControl(t *testing.T) {
	for name, tc := range map[string]struct {
		options Options
		sizes   []int
	}{
		"pipelined":         {Options{}, []int{1, 1, 1, 1, 1}},
		"stop and wait":     {Options{MaxInflight: 1}, []int{1, 4}},
		"limited":           {Options{MaxInflight: 1, MaxEntries: 3}, []int{1, 3, 1}},
		"batched":           {Options{BatchDelay: time.Millisecond}, []int{5}},
		"batched in pieces": {Options{BatchDelay: time.Millisecond, MaxEntries: 2}, []int{2, 2, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			c, leader := ledCluster(t, 2, tc.options)
			var sizes []int
			c.drop = func(m *Message) bool {
				if m.Kind == AppendEntries {
					sizes = append(sizes, len(m.Entries))
				}
				return false
			}
			c.enqueue(1, "abcde")
			c.tick(1, time.Millisecond)
			require.Equal(t, tc.sizes, sizes)
			require.Equal(t, "abcde", leader.state)
		})
	}
}

func TestSection7_SnapshotsTrailTheCommitIndex(t *testing.T) {
	c, leader := ledCluster(t, 1, Options{SnapshotInterval: 50, SnapshotTrailing: 10})
	for leader.commit < 49 {
		c.write(1, "a")
	}
	require.Zero(t, leader.Status().SnapshotIndex)
	c.write(1, "a")
	require.EqualValues(t, 40, leader.Status().SnapshotIndex)
	require.Len(t, leader.Status().Entries, 10)

	c.write(1, "b")
	state := leader.state
	c.restart(1)
	require.Len(t, leader.state, 39)
	c.elect(1)
	require.Equal(t, state, leader.state)
}

func TestSection7_ASnapshotReplacesAConflictingLog(t *testing.T) {
	c, old := ledCluster(t, 4, Options{Initial: Config{Voters: SetOf(1, 2, 3)}, SnapshotInterval: 4})
	c.cut = SetOf(1)
	c.write(1, "uvwxyz")
	c.elect(2)
	require.NoError(t, c.servers[2].Reconfigure(c.now, Change{Voters: SetOf(1, 2, 3), Learners: SetOf(4)}))
	request := Request{Client: 99, Seq: 1, Command: []byte("a")}
	c.submit(2, request)
	c.settle()
	c.cut = 0
	c.heartbeat(2)
	c.restart(1)
	require.Equal(t, "a", old.state)
	require.Empty(t, old.terms())
	require.EqualValues(t, 2, old.term)
	require.Equal(t, SetOf(4), old.config.Learners)

	c.elect(1)
	c.submit(1, request)
	c.settle()
	require.Equal(t, []string{"a"}, old.replies, "the session came with the snapshot")
}

func TestAnUnreadableSnapshotStopsTheNode(t *testing.T) {
	c := newCluster(t, 2, Options{})
	snapshot := &Snapshot{Index: 1, Term: 1, Config: c.options.Initial, Data: []byte("!")}
	err := c.servers[2].Step(0, &Message{Kind: InstallSnapshot, From: 1, To: 2, Term: 1, Snapshot: snapshot})
	require.ErrorIs(t, err, ErrStopped)
	require.Empty(t, c.queue)
}

func TestTheLogIsBoundedUnlessSnapshotsAreTurnedOff(t *testing.T) {
	for interval, kept := range map[uint64]int{0: 1024, NoSnapshots: 8192} {
		c, leader := ledCluster(t, 1, Options{SnapshotInterval: interval})
		for seq := range uint64(8191) {
			c.submit(1, Request{Seq: seq})
		}
		require.Equal(t, kept, len(leader.Status().Entries))
	}
}
