package raft

import (
	"errors"
	"time"
)

// ErrBadSuccessor is the refusal of a transfer to the leader itself or to a server with no vote.
var ErrBadSuccessor = errors.New("raft: leadership can only go to another voter")

// Transfer begins to hand leadership to another voter (thesis §3.10). The leader holds new
// requests, brings the successor up to date and tells it to stand. If it still leads after
// ElectionMax, it carries on.
func (n *Node) Transfer(now time.Duration, to ID) error {
	if err := n.beginAsLeader(now); err != nil {
		return err
	}
	if to == n.opts.ID || !n.config.Voters.Has(to) {
		return ErrBadSuccessor
	}
	n.successor, n.transferUntil = to, n.now+n.opts.ElectionMax
	// Voters do not ignore a successor, and TimeoutNow may reach it long after the transfer
	// was given up. So there is no lease for the rest of the term.
	n.leaseForfeit = true
	n.emit(TransferStarted, to, 0)
	n.continueTransfer(to)
	return n.finish()
}

// continueTransfer tells a follower to stand if it is the successor and has the whole log.
func (n *Node) continueTransfer(follower ID) {
	if follower == n.successor && n.progress[follower].match == n.log.last() {
		n.send(n.message(TimeoutNow, follower))
	}
}

func (n *Node) abortTransfer() {
	n.emit(TransferAborted, n.successor, 0)
	n.successor, n.transferUntil = None, Never
	n.releaseHeld()
}

func (n *Node) handleTimeoutNow(m *Message) {
	if n.role != Leader && n.mayStand() {
		n.emit(TransferAccepted, m.From, 0)
		n.becomeCandidate(true)
	}
}
