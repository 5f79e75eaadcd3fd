package raft

import "slices"

// read serves a read without the log (thesis §6.4). The leader's state is fresh enough if it
// has committed in its term, and if no other leader had been elected when the read arrived.
// A lease shows the latter at once; otherwise a quorum must answer a round begun after now.
func (n *Node) read(p pending) {
	if n.knowsCommitIndex() && n.holdsLease() {
		n.answerRead(&p, ServedByLease)
		return
	}
	if n.admit() {
		n.round++
		p.awaits, n.roundDue = n.round, true
		n.reads = append(n.reads, p)
		n.scheduleFlush()
	}
}

// knowsCommitIndex reports whether the leader has applied all that earlier leaders committed.
// Entries are applied as they commit, so a confirmed read has nothing more to wait for.
func (n *Node) knowsCommitIndex() bool { return n.hasCommittedInTerm() }

// serveReads answers the reads whose round a quorum has confirmed.
func (n *Node) serveReads() {
	if len(n.reads) == 0 || !n.knowsCommitIndex() {
		return
	}
	served := 0
	for ; served < len(n.reads) && n.isConfirmed(n.reads[served].awaits); served++ {
		n.answerRead(&n.reads[served], ServedByIndex)
	}
	n.reads = slices.Delete(n.reads, 0, served)
}

func (n *Node) isConfirmed(round uint64) bool {
	return n.quorumOf(func(p *progress) bool { return p.round >= round })
}

// holdsLease reports whether a quorum is still bound to ignore candidates. Each follower's
// promise is counted from when the message that it answered was sent (thesis §6.4.1).
func (n *Node) holdsLease() bool {
	return n.opts.Reads == ReadByLease && !n.leaseForfeit &&
		n.quorumOf(func(p *progress) bool { return n.now < p.leaseUntil })
}

// quorumOf reports whether the leader and the followers that agree make a quorum.
func (n *Node) quorumOf(agrees func(*progress) bool) bool {
	agreed := SetOf(n.opts.ID)
	for id := range n.followers().All {
		if agrees(&n.progress[id]) {
			agreed = agreed.With(id)
		}
	}
	return n.config.hasQuorum(agreed)
}

func (n *Node) answerRead(p *pending, how EventKind) {
	n.emit(how, None, n.commit)
	n.answer(p, n.opts.StateMachine.Query(p.entry.Command))
}
