package raft

import "time"

// leadership is the state that lasts for one term as leader. On other servers it is as
// resign leaves it, with every deadline at Never.
type leadership struct {
	progress []progress // by ID, for every member and for the leader itself
	matches  []uint64   // scratch space for majorityMatch
	opening  uint64     // the index of this term's first entry
	active   Set        // who has answered since the last check of the quorum

	heartbeatAt time.Duration
	flushAt     time.Duration // when the batch being gathered goes out

	round    uint64    // rises with every read that needs confirming
	roundDue bool      // no heartbeat has carried round yet
	reads    []pending // waiting for their round, oldest first

	successor     ID // the target of the transfer under way
	transferUntil time.Duration
	leaseForfeit  bool // a transfer was begun in this term
}

func (n *Node) becomeLeader() {
	n.role, n.leader = Leader, n.opts.ID
	n.emit(Elected, None, 0)
	n.track(n.config.Members().With(n.opts.ID))
	n.heartbeatAt, n.timeoutAt = n.now+n.opts.Heartbeat, Never
	if n.opts.CheckQuorum {
		n.timeoutAt = n.now + n.opts.ElectionMax
	}
	n.forgetLoggedAfter(n.log.last())
	// Until an entry of its own commits, a leader does not know what is committed (§8).
	n.opening = n.propose(Entry{Kind: EntryEmpty})
	n.flushAt = n.now
	n.releaseHeld()
}

// resign clears the leader's state, and keeps its unanswered reads for the next leader.
func (n *Node) resign() {
	reads := n.reads
	n.leadership = leadership{
		progress: n.progress[:0], matches: n.matches,
		heartbeatAt: Never, flushAt: Never, transferUntil: Never,
	}
	for _, r := range reads {
		n.hold(r)
	}
}

func (n *Node) followers() Set { return n.config.Members().Without(n.opts.ID) }

func (n *Node) hasCommittedInTerm() bool { return n.commit >= n.opening }

// propose appends an entry to the leader's log and to the current batch, and returns its index.
func (n *Node) propose(e Entry) uint64 {
	e.Term = n.term
	n.appendEntries(e)
	n.scheduleFlush()
	return n.log.last()
}

func (n *Node) scheduleFlush() { n.flushAt = min(n.flushAt, n.now+n.opts.BatchDelay) }

// flush sends the current batch. The leader writes to its own disk while the followers write
// to theirs, and counts itself only once that write is durable (thesis §10.2.1).
func (n *Node) flush() {
	n.flushAt = Never
	if n.roundDue {
		n.heartbeat()
	} else {
		for id := range n.followers().All {
			n.replicate(id)
		}
	}
	n.sync()
	if n.err == nil {
		n.progress[n.opts.ID].match = n.log.last()
		n.advanceCommit()
		n.serveReads()
	}
}

// heartbeat sends every follower a message: entries if it can take some, and else an empty
// append, whose answer also shows whether earlier ones were lost.
func (n *Node) heartbeat() {
	n.heartbeatAt, n.roundDue = n.now+n.opts.Heartbeat, false
	for id := range n.followers().All {
		if !n.replicate(id) {
			n.sendAppend(id, 0)
		}
	}
}

// checkQuorum makes a leader that is cut off step down, so that neither clients nor the
// followers that still hear it wait on it for ever (thesis §6.2).
func (n *Node) checkQuorum() {
	if !n.config.hasQuorum(n.active.With(n.opts.ID)) {
		n.emit(QuorumLost, None, 0)
		n.becomeFollower(n.term)
		return
	}
	n.active, n.timeoutAt = 0, n.now+n.opts.ElectionMax
}
