package raft

import (
	"errors"
	"slices"
	"time"
)

// A server with empty storage has no configuration, so it never stands (thesis §4.4). It votes, for the cluster
// may need that before a leader can reach it. It gets its first configuration from an operator, who thereby founds
// a cluster, or from a leader. Either way that is stored in a snapshot, of index 0 if nothing has been compacted,
// which no truncation can take away. A server without a snapshot is thus one without a configuration.

// ErrBootstrapped is the refusal of [Node.Bootstrap] by a server that has a configuration or has heard of a term.
var ErrBootstrapped = errors.New("raft: this server belongs to a cluster already")

// Bootstrap founds a cluster, and stores its first configuration. Call it on one of the founding voters, or on
// several with the same configuration; the other servers learn it from the leader.
//
// It is an operator's act, done once in the life of a cluster. A program that calls it whenever its storage
// is empty founds a second cluster when a disk is replaced.
func (n *Node) Bootstrap(now time.Duration, founders Config) error {
	if err := founders.validateFirst(); err != nil {
		return err
	}
	if !founders.Voters.Has(n.opts.ID) {
		return errors.New("raft: only one of its voters can found a cluster")
	}
	if !n.begin(now) {
		return n.err
	}
	if n.hasConfig() || n.term > 0 {
		return ErrBootstrapped
	}
	n.restore(&Snapshot{Config: founders}, None)
	n.saveSnapshot()
	n.sync()
	return n.finish()
}

func (n *Node) hasConfig() bool { return n.snapshot != nil }

// awaitIntroduction starts a server that has no configuration. The ticket tells an introduction that is meant for it
// from a late one that was meant for an earlier server with its ID.
func (n *Node) awaitIntroduction() {
	n.ticket = n.opts.Rand.Uint64()
	n.resetConfig(0, Config{})
}

// askForIntroduction answers a leader that the log does not even match at index 0, where all others do.
func (n *Node) askForIntroduction(request *Message) {
	m := n.appendReply(request, 0)
	m.Reject, m.Hint = true, n.ticket
	n.send(m)
}

// introduce sends a server without a configuration the snapshot and the log up to the latest configuration, all at once.
// Were it to catch up step by step, it would pass through old configurations. One of them may name an earlier server
// with its ID, and it would stand in that one's place, among voters who have long left.
func (n *Node) introduce(to ID, ticket uint64) {
	end := max(n.log.base, n.configs[len(n.configs)-1].index)
	p := &n.progress[to]
	p.match = 0
	p.next = end + 1
	p.probing = true
	p.inflight = 1
	m := n.leaderMessage(Introduce, to)
	m.Hint, m.Snapshot = ticket, n.snapshot
	m.Entries = slices.Clip(n.log.after(n.log.base)[:end-n.log.base])
	n.send(m)
}

// handleAsJoiner takes a leader's message on a server that has no configuration.
func (n *Node) handleAsJoiner(m *Message) {
	n.follow(m)
	if m.Kind != Introduce || m.Hint != n.ticket {
		n.askForIntroduction(m)
		return
	}
	n.restore(m.Snapshot, m.From)
	if n.err != nil {
		return
	}
	n.log.append(m.Entries...)
	n.saveSnapshot() // One write, so that no crash leaves the snapshot without the entries.
	n.adoptConfigsAfter(n.log.base)
	n.emit(Joined, m.From, n.log.last())
	n.acknowledge(m, n.log.last())
	n.commitTo(min(m.Commit, n.log.last()))
}
