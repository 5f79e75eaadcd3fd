package raft

import (
	"errors"
	"fmt"
	"slices"
)

// Storage keeps what a server must remember across a crash.
//
// A write need not be durable until Sync returns, and reports its failure there. A crash may
// lose the latest unsynced writes, but must leave each write whole or absent, and none without
// those before it, as a checksummed write-ahead log does. Arguments never change, so they can
// be kept without copying.
type Storage interface {
	// Load returns the durable state. It is called once, before any write. A process that
	// was killed may have left writes that can be read but are not durable, so Load syncs what
	// it finds: the node will vouch for all of it.
	Load() (State, error)
	// SaveVote records the current term and the vote cast in it.
	SaveVote(term uint64, vote ID)
	// SaveEntries replaces the log from index first on.
	SaveEntries(first uint64, entries []Entry)
	// SaveSnapshot replaces the snapshot and the whole log; rest follows the snapshot.
	// A server's first snapshot may have index 0, and must be kept like any other.
	SaveSnapshot(snapshot *Snapshot, rest []Entry)
	// Sync returns once all earlier writes are durable. An error stops the node for good,
	// since nobody knows which of them survived.
	Sync() error
}

// State is what [Storage] holds. The zero State is that of a new server.
type State struct {
	Term     uint64
	Vote     ID
	Snapshot *Snapshot // nil if there is none
	Entries  []Entry   // those that follow Snapshot
}

func (s *State) validate() error {
	if s.Snapshot != nil {
		if err := s.Snapshot.validate(); err != nil {
			return fmt.Errorf("%w, in the stored snapshot", err)
		}
	}
	if s.Snapshot == nil && len(s.Entries) > 0 {
		return errors.New("raft: the stored log lacks the configuration that it began with; set Options.Initial as when it was written")
	}
	for i := range s.Entries {
		if !s.Entries[i].valid() {
			return errors.New("raft: the stored log holds a malformed entry")
		}
	}
	return nil
}

// MemoryStorage is a [Storage] that lasts as long as the process. A durable one can replay
// its write-ahead log into it to implement Load. The zero value is empty and ready.
type MemoryStorage struct {
	term     uint64
	vote     ID
	snapshot *Snapshot
	log      log
}

// Load implements [Storage].
func (s *MemoryStorage) Load() (State, error) {
	return State{Term: s.term, Vote: s.vote, Snapshot: s.snapshot, Entries: s.log.after(s.log.base)}, nil
}

// SaveVote implements [Storage].
func (s *MemoryStorage) SaveVote(term uint64, vote ID) { s.term, s.vote = term, vote }

// SaveEntries implements [Storage]. The entries must follow the snapshot and leave no gap.
func (s *MemoryStorage) SaveEntries(first uint64, entries []Entry) {
	if first != s.log.last()+1 {
		s.log.truncate(first)
	}
	s.log.append(entries...)
}

// SaveSnapshot implements [Storage].
func (s *MemoryStorage) SaveSnapshot(snapshot *Snapshot, rest []Entry) {
	s.snapshot, s.log = snapshot, log{base: snapshot.Index, baseTerm: snapshot.Term, entries: slices.Clip(rest)}
}

// Sync implements [Storage].
func (*MemoryStorage) Sync() error { return nil }

func (n *Node) saveVote() {
	n.opts.Storage.SaveVote(n.term, n.vote)
	n.unsynced = true
}

// appendEntries adds entries to the end of the log.
func (n *Node) appendEntries(entries ...Entry) {
	prev := n.log.last()
	n.log.append(entries...)
	n.opts.Storage.SaveEntries(prev+1, n.log.after(prev))
	n.unsynced = true
	n.adoptConfigsAfter(prev)
}

func (n *Node) saveSnapshot() {
	n.opts.Storage.SaveSnapshot(n.snapshot, n.log.after(n.log.base))
	n.unsynced = true
}

// sync makes all writes durable, or stops the node.
func (n *Node) sync() {
	if !n.unsynced {
		return
	}
	n.unsynced = false
	if err := n.opts.Storage.Sync(); err != nil {
		n.stop(fmt.Errorf("sync: %w", err))
	}
}
