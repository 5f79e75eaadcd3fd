package raft

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Snapshot is the replicated state after one entry (§7). It is never modified.
// The snapshot of index 0 holds only the configuration in which the cluster was founded.
type Snapshot struct {
	// Index and Term are the last entry that it covers.
	Index, Term uint64
	// Config is the configuration as of that entry.
	Config Config
	// Sessions holds each client's latest reply, sorted by client.
	Sessions []Reply
	// Data comes from [StateMachine.Snapshot].
	Data []byte
}

func (s *Snapshot) validate() error {
	if s.Index > math.MaxInt64 {
		return errors.New("raft: an index leaves the log no room to grow")
	}
	if s.Index == 0 && (s.Term != 0 || len(s.Sessions) > 0 || len(s.Data) > 0) {
		return errors.New("raft: there is more than a configuration at index 0")
	}
	for i := 1; i < len(s.Sessions); i++ {
		if s.Sessions[i-1].Client >= s.Sessions[i].Client {
			return errors.New("raft: sessions are not sorted by client")
		}
	}
	return s.Config.validate()
}

// maybeSnapshot runs after each commit. The state can only be captured as it passes, so that
// happens SnapshotTrailing commits before the snapshot replaces the log.
func (n *Node) maybeSnapshot() {
	interval, trailing := n.opts.SnapshotInterval, n.opts.SnapshotTrailing
	if interval == NoSnapshots {
		return
	}
	if (n.commit+trailing)%interval == 0 {
		n.captured = append(n.captured, &Snapshot{
			Index: n.commit, Term: n.log.term(n.commit), Config: n.configs[n.configAt(n.commit)].Config,
			Sessions: slices.Clone(n.sessions), Data: n.opts.StateMachine.Snapshot(),
		})
	}
	if len(n.captured) > 0 && n.commit-n.captured[0].Index >= trailing {
		n.snapshot = n.captured[0]
		n.captured = slices.Delete(n.captured, 0, 1)
		n.log.compact(n.snapshot.Index)
		n.configs = slices.Delete(n.configs, 0, n.configAt(n.snapshot.Index))
		n.saveSnapshot()
		n.emit(SnapshotTaken, None, n.snapshot.Index)
	}
}

// sendSnapshot probes on from the snapshot's end. If it is lost, the follower rejects the next
// heartbeat and is sent it again.
func (n *Node) sendSnapshot(to ID) {
	p := &n.progress[to]
	p.next = n.snapshot.Index + 1
	p.probing = true
	p.inflight = 1
	n.emit(SnapshotSent, to, n.snapshot.Index)
	m := n.leaderMessage(InstallSnapshot, to)
	m.Snapshot = n.snapshot
	n.send(m)
}

func (n *Node) handleSnapshot(m *Message) {
	n.follow(m)
	s := m.Snapshot
	if s.Index <= n.commit || n.log.has(s.Index, s.Term) {
		// The log holds all that the snapshot does, and what follows may have been acknowledged.
		n.acknowledge(m, s.Index)
		n.commitTo(s.Index)
		return
	}
	n.restore(s, m.From)
	if n.err == nil {
		n.saveSnapshot()
		n.acknowledge(m, s.Index)
	}
}

// restore replaces the replicated state and the whole log with a snapshot.
func (n *Node) restore(s *Snapshot, from ID) {
	if s.Index == 0 { // Nothing precedes it, so the log and the state machine are still empty.
		n.snapshot = s
		n.resetConfig(0, s.Config)
		return
	}
	if err := n.opts.StateMachine.Restore(s.Data); err != nil {
		n.stop(fmt.Errorf("restore the snapshot up to index %d: %w", s.Index, err))
		return
	}
	n.snapshot, n.captured = s, nil
	n.log = log{base: s.Index, baseTerm: s.Term}
	n.commit, n.sessions = s.Index, append(n.sessions[:0], s.Sessions...)
	n.emit(SnapshotRestored, from, s.Index)
	n.resetConfig(s.Index, s.Config)
}
