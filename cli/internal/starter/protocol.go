// Package starter is a small consensus protocol with its adapter and tests, to be replaced by your own.
//
// This file is the protocol, and knows nothing of the simulator. Leaders are elected as in Raft,
// and to stay short, a leader always sends its whole log.
package starter

import (
	"math/bits"
	"slices"
	"time"
)

// Timeout is the least time for which a node waits for a leader.
const Timeout = 100 * time.Millisecond

// heartbeat is how often a leader is heard from: so often that one lost message starts no election.
const heartbeat = Timeout / 3

// Host is the world as a node sees it.
type Host interface {
	Send(to int, message any)
	Save(State)             // returns when the state is durable
	SetTimer(time.Duration) // calls Tick once, in place of any earlier timer
	Random(n int) int
	Elected(term int)
	Decided(index int, entry []byte) // in order, and from 1 again after a restart
}

// State is what a node must not forget.
type State struct {
	Term, Vote int
	LogTerm    int // of the leader whose log this is
	Log        [][]byte
}

// The messages.
type (
	// Campaign asks for a vote.
	Campaign struct{ Term, LogTerm, Length int }
	// Vote grants it.
	Vote struct{ Term int }
	// Replicate is the leader's log, of which the first Commit entries are decided.
	Replicate struct {
		Term, Commit int
		Log          [][]byte
	}
	// Stored says how much of the log of that term's leader a node holds.
	Stored struct{ Term, Length int }
)

// A Node is one of the nodes 1 to size.
type Node struct {
	State
	Leader int // or 0 if it knows none

	id, size int
	host     Host
	commit   int
	votes    uint64 // a bit for each voter
	stored   []int  // by node, while it leads
}

// NewNode starts a node from the state that it saved last.
func NewNode(id, size int, saved State, host Host) *Node {
	n := &Node{State: saved, id: id, size: size, host: host}
	n.wait()
	return n
}

func (n *Node) quorum() int { return n.size/2 + 1 }

// wait sets the timer to between one time-out and two, so that nodes seldom stand at once.
func (n *Node) wait() {
	percent := time.Duration(n.host.Random(100))
	n.host.SetTimer(Timeout + Timeout*percent/100)
}

func (n *Node) broadcast(message any) {
	for to := 1; to <= n.size; to++ {
		n.host.Send(to, message)
	}
}

// Propose appends an entry to the log. Only the leader may be asked.
func (n *Node) Propose(entry []byte) {
	n.Log = append(slices.Clip(n.Log), entry) // Messages and saved states share the old array.
	n.replicate()
}

// Tick is called when the timer expires.
func (n *Node) Tick() {
	if n.Leader == n.id {
		n.replicate()
		return
	}
	n.enter(n.Term + 1)
	n.Vote = n.id
	n.host.Save(n.State)
	n.broadcast(Campaign{n.Term, n.LogTerm, len(n.Log)})
	n.wait()
}

func (n *Node) replicate() {
	n.host.Save(n.State)
	n.broadcast(Replicate{n.Term, n.commit, n.Log})
	n.host.SetTimer(heartbeat)
}

// enter moves on to a later term, and reports whether the term is now the node's own.
func (n *Node) enter(term int) bool {
	if term > n.Term {
		if n.Leader == n.id {
			n.wait()
		}
		n.Term = term
		n.Vote = 0
		n.Leader = 0
		n.votes = 0
	}
	return term == n.Term
}

// Step handles a message.
func (n *Node) Step(from int, message any) {
	switch m := message.(type) {
	case Campaign:
		upToDate := m.LogTerm > n.LogTerm || m.LogTerm == n.LogTerm && m.Length >= len(n.Log)
		if n.enter(m.Term) && upToDate && (n.Vote == 0 || n.Vote == from) {
			n.Vote = from
			n.host.Save(n.State)
			n.host.Send(from, Vote{n.Term})
			n.wait()
		}
	case Vote:
		if n.enter(m.Term) && n.Leader == 0 && n.LogTerm < n.Term {
			n.count(from)
		}
	case Replicate:
		if n.enter(m.Term) {
			n.follow(from, m)
		}
		n.host.Send(from, Stored{n.Term, n.storedInTerm()})
	case Stored:
		if n.enter(m.Term) && n.Leader == n.id {
			n.stored[from-1] = max(n.stored[from-1], m.Length)
			lengths := slices.Sorted(slices.Values(n.stored))
			n.decide(lengths[n.size-n.quorum()]) // A quorum holds at least so much.
		}
	}
}

func (n *Node) count(voter int) {
	n.votes |= 1 << (voter - 1)
	if bits.OnesCount64(n.votes) < n.quorum() {
		return
	}
	n.Leader = n.id
	n.LogTerm = n.Term
	n.stored = make([]int, n.size)
	n.replicate()
	n.host.Elected(n.Term)
}

func (n *Node) follow(leader int, m Replicate) {
	if leader == n.id {
		return
	}
	if m.Term > n.LogTerm || len(m.Log) > len(n.Log) { // Otherwise a later message has overtaken this one.
		n.LogTerm = m.Term
		n.Log = m.Log
		n.host.Save(n.State)
	}
	n.Leader = leader
	n.decide(m.Commit)
	n.wait()
}

func (n *Node) storedInTerm() int {
	if n.LogTerm < n.Term {
		return 0
	}
	return len(n.Log)
}

func (n *Node) decide(upTo int) {
	for n.commit < upTo {
		n.commit++
		n.host.Decided(n.commit, n.Log[n.commit-1])
	}
}
