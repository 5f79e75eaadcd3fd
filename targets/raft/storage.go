package raft

import (
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/sim"
)

// A record is one write: a snapshot with the entries after it, or entries, or else a vote.
type record struct {
	snapshot *raft.Snapshot
	entries  []raft.Entry
	position uint64 // the first entry's index, or the vote's term
	vote     raft.ID
}

// storage is a [raft.Storage] that keeps a write-ahead log on the simulated disk.
type storage struct {
	env      *sim.Env
	wal      *sim.Log[record]
	entries  sim.Arena[raft.Entry]
	lastVote record
	fsync    bool
	founding *raft.Snapshot // precedes the log on a founder
	unsynced bool           // entries have been written since the last sync
}

func openStorage(env *sim.Env, fsync bool) storage {
	return storage{env: env, wal: sim.OpenLog[record](env, "wal"), entries: sim.ArenaOf[raft.Entry](env), fsync: fsync}
}

func (s *storage) Load() (state raft.State, _ error) {
	state.Snapshot = s.founding
	records := s.wal.Records()
	if len(records) > 0 {
		state.Entries = s.entries.Make(len(records))[:0]
	}
	var base uint64 // the index before the first of state.Entries
	for i := range records {
		r := &records[i]
		switch {
		case r.snapshot != nil:
			state.Snapshot = r.snapshot
			base = r.snapshot.Index
			state.Entries = append(state.Entries[:0], r.entries...)
		case r.entries != nil:
			state.Entries = append(state.Entries[:r.position-base-1], r.entries...)
		default:
			state.Term = r.position
			state.Vote = r.vote
			s.lastVote = *r
		}
	}
	return state, nil
}

// write copies entries, as a disk would. Sharing them would keep every log that the node ever had in memory.
func (s *storage) write(entries []raft.Entry) []raft.Entry {
	written := s.entries.Make(len(entries))
	copy(written, entries)
	return written
}

func (s *storage) SaveVote(term uint64, vote raft.ID) {
	s.lastVote = record{position: term, vote: vote}
	s.wal.Append(s.lastVote)
}

func (s *storage) SaveEntries(first uint64, entries []raft.Entry) {
	s.unsynced = true
	s.wal.Append(record{position: first, entries: s.write(entries)})
}

func (s *storage) SaveSnapshot(snapshot *raft.Snapshot, rest []raft.Entry) {
	s.wal.Replace(s.lastVote, record{snapshot: snapshot, entries: s.write(rest)})
}

func (s *storage) Sync() error {
	s.unsynced = false
	if !s.fsync {
		return nil
	}
	return s.env.Sync()
}
