package raft

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func sampleMessages() []Message {
	config := Config{Voters: SetOf(1, MaxID), Outgoing: SetOf(2), Learners: SetOf(3)}
	return []Message{
		{Kind: RequestVote, From: 2, To: 1, Term: 1 << 63, Index: 3, LogTerm: 4, Transfer: true},
		{Kind: AppendReply, From: 2, To: 1, Term: 1, Index: 1, Hint: 2, Reject: true, Round: 9, Sent: -5},
		{Kind: AppendEntries, From: 2, To: 1, Term: 2, Index: 1, LogTerm: 1, Commit: 3, Voters: 6, Entries: []Entry{
			{Kind: EntryWrite, Term: 2, Client: 5, Seq: 6, Command: []byte("x")},
			{Kind: EntryConfig, Term: 2, Command: config.appendTo(nil)},
		}},
		{Kind: InstallSnapshot, From: 2, To: 1, Term: 2, Snapshot: &Snapshot{
			Index: 7, Term: 2, Config: config, Sessions: []Reply{{Client: 1, Seq: 2, Result: []byte("r")}}, Data: []byte("d"),
		}},
		{Kind: Introduce, From: 2, To: 1, Term: 2, Hint: 1 << 63, Snapshot: &Snapshot{Config: config}, Entries: []Entry{{Term: 1}}},
		{Kind: Forward, From: 2, To: 1, Origin: 3, Entries: []Entry{{Kind: EntryRead}}},
	}
}

func TestWireRoundTripsAndRefusesEveryOtherLength(t *testing.T) {
	for _, m := range sampleMessages() {
		data, err := m.MarshalBinary()
		require.NoError(t, err)
		var got Message
		require.NoError(t, got.UnmarshalBinary(data))
		for size := range data {
			require.ErrorIs(t, got.UnmarshalBinary(data[:size]), ErrMalformed)
		}
		require.ErrorIs(t, got.UnmarshalBinary(append(data, 0)), ErrMalformed)
		clear(data)
		require.Equal(t, m, got)
	}
}

func TestStepRefusesMalformedMessages(t *testing.T) {
	s := newCluster(t, 3, Options{}).servers[1]
	for _, m := range []Message{
		{From: 2, To: 1},
		{Kind: RequestVote, From: 64, To: 1},
		{Kind: RequestVote, From: 2, To: 3},
		{Kind: InstallSnapshot, From: 2, To: 1},
		{Kind: InstallSnapshot, From: 2, To: 1, Snapshot: &Snapshot{}},
		{Kind: Introduce, From: 2, To: 1},
		{Kind: ForwardReply, From: 2, To: 1},
		{Kind: Forward, From: 2, To: 1, Origin: 2, Entries: []Entry{{}}},
		{Kind: AppendEntries, From: 2, To: 1, Entries: []Entry{{Kind: EntryConfig}}},
		{Kind: AppendEntries, From: 2, To: 1, Index: 1<<64 - 1, Entries: []Entry{{}}},
	} {
		m.Term = 5
		require.ErrorIs(t, s.Step(0, &m), ErrMalformed, "%+v", m)
	}
	require.Zero(t, s.term)
}

func TestSnapshotsThatWouldBreakTheLogOrTheSessionsAreRefused(t *testing.T) {
	c := newCluster(t, 3, Options{})
	s := c.servers[1]
	for _, snapshot := range []Snapshot{
		{Index: 1<<64 - 1},
		{Index: 0, Term: 1},
		{Index: 5, Sessions: []Reply{{Client: 2}, {Client: 1}}},
		{Index: 5, Sessions: []Reply{{Client: 1}, {Client: 1}}},
	} {
		snapshot.Config = c.options.Initial
		require.ErrorIs(t, s.Step(0, &Message{Kind: InstallSnapshot, From: 2, To: 1, Term: 1, Snapshot: &snapshot}), ErrMalformed)
		s.durable.SaveSnapshot(&snapshot, nil)
		_, err := New(0, s.opts)
		require.ErrorContains(t, err, "in the stored snapshot")
	}
}

// FuzzWire checks that whatever decodes survives a round trip, and cannot make a leader panic.
func FuzzWire(f *testing.F) {
	for _, m := range sampleMessages() {
		data, err := m.MarshalBinary()
		require.NoError(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again Message
		if m.UnmarshalBinary(data) != nil {
			return
		}
		data, err := m.MarshalBinary()
		require.NoError(t, err)
		require.NoError(t, again.UnmarshalBinary(data))
		require.Equal(t, m, again)

		c, leader := ledCluster(t, 3, Options{SnapshotInterval: 2})
		m.To = 1
		if leader.Step(c.now, &m) == nil {
			require.NoError(t, leader.Tick(c.now+electionMax))
		}
	})
}
