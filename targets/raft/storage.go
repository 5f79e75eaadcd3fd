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
	lastVote record
	fsync    bool
}

func openStorage(env *sim.Env, fsync bool) storage {
	return storage{env: env, wal: sim.OpenLog[record](env, "wal"), fsync: fsync}
}

func (s *storage) Load() (raft.State, error) {
	var state raft.MemoryStorage
	for _, r := range s.wal.Records() {
		switch {
		case r.snapshot != nil:
			state.SaveSnapshot(r.snapshot, r.entries)
		case r.entries != nil:
			state.SaveEntries(r.position, r.entries)
		default:
			state.SaveVote(r.position, r.vote)
			s.lastVote = r
		}
	}
	return state.Load()
}

func (s *storage) SaveVote(term uint64, vote raft.ID) {
	s.lastVote = record{position: term, vote: vote}
	s.wal.Append(s.lastVote)
}

func (s *storage) SaveEntries(first uint64, entries []raft.Entry) {
	s.wal.Append(record{position: first, entries: entries})
}

func (s *storage) SaveSnapshot(snapshot *raft.Snapshot, rest []raft.Entry) {
	s.wal.Replace(s.lastVote, record{snapshot: snapshot, entries: rest})
}

func (s *storage) Sync() error {
	if !s.fsync {
		return nil
	}
	return s.env.Sync()
}
