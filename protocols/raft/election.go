package raft

import (
	"math"
	"math/bits"
	"time"
)

// resetElectionTimer is called on standing, on granting a vote, on hearing the leader and on
// ceasing to lead. A refused candidate must not delay those who could win (§5.2).
func (n *Node) resetElectionTimer() {
	jitter, _ := bits.Mul64(n.opts.Rand.Uint64(), uint64(n.opts.ElectionMax-n.opts.ElectionMin)+1)
	n.timeoutAt = n.now + n.opts.ElectionMin + time.Duration(jitter)
}

// enterTerm is the only place where a vote is forgotten.
func (n *Node) enterTerm(term uint64) {
	n.term, n.vote = term, None
	n.emit(EnteredTerm, None, 0)
}

// becomeFollower makes the node a follower that knows no leader, in this term or a later one.
func (n *Node) becomeFollower(term uint64) {
	led := n.role == Leader
	n.role, n.leader, n.votes = Follower, None, 0
	if led {
		n.emit(SteppedDown, None, 0)
		n.resign()
		n.resetElectionTimer()
	}
	if term > n.term {
		n.enterTerm(term)
		n.saveVote()
	}
}

// follow notes a message from the leader of the current term.
func (n *Node) follow(m *Message) {
	if n.leader != m.From {
		n.becomeFollower(n.term)
		n.leader = m.From
		n.emit(Followed, m.From, 0)
		n.releaseHeld()
	}
	n.lastContact, n.loyalUntil, n.leadersVoters = n.now, n.now+n.opts.ElectionMin, m.Voters
	n.blocksElection = false
	n.resetElectionTimer()
}

func (n *Node) hearsLeader() bool { return n.role == Leader || n.now < n.loyalUntil }

// ignoresCandidate reports whether a vote request must not even raise the term, because a
// leader is alive (thesis §4.2.3). Leases rest on this. A removed server is always treated so:
// it gets no heartbeats, and would depose every leader. Only the leader's configuration says who
// is removed, for a follower that is catching up may not have reached the removal yet.
func (n *Node) ignoresCandidate(m *Message) bool {
	if m.Transfer || !n.hearsLeader() {
		return false
	}
	voters := n.leadersVoters
	if n.role == Leader {
		voters = n.config.electorate()
	}
	return n.opts.CheckQuorum || n.opts.Reads == ReadByLease || !voters.Has(m.From)
}

func (n *Node) handleElectionTimeout() {
	switch {
	case !n.mayStand():
		n.leader = None
		n.resetElectionTimer()
	case n.opts.PreVote:
		n.becomePreCandidate()
	default:
		n.becomeCandidate(false)
	}
}

func (n *Node) mayStand() bool { return n.term < math.MaxUint64 && n.mayBeVoter() }

// becomePreCandidate changes neither term nor vote, so a server that cannot win disturbs nobody.
func (n *Node) becomePreCandidate() {
	n.role = PreCandidate
	n.emit(PreVoteStarted, None, 0)
	n.canvass(PreVote, n.term+1, false)
}

func (n *Node) becomeCandidate(transfer bool) {
	n.role = Candidate
	n.enterTerm(n.term + 1)
	n.emit(Campaigned, None, 0)
	n.castVote(n.opts.ID)
	n.canvass(RequestVote, n.term, transfer)
}

// canvass asks every voter for its vote or pre-vote in term.
func (n *Node) canvass(kind MessageKind, term uint64, transfer bool) {
	n.leader, n.votes = None, 0
	n.blocksElection = false
	n.resetElectionTimer()
	for id := range n.config.electorate().Without(n.opts.ID).All {
		m := n.message(kind, id)
		m.Term, m.Index, m.LogTerm, m.Transfer = term, n.log.last(), n.log.lastTerm(), transfer
		n.send(m)
	}
	n.countVote(n.opts.ID)
}

// castVote makes the vote durable before anyone learns of it: a server that forgot it could
// vote twice in one term.
func (n *Node) castVote(candidate ID) {
	n.vote = candidate
	n.saveVote()
	n.sync()
	n.emit(Voted, candidate, 0)
}

func (n *Node) handleRequestVote(m *Message) {
	n.lastContact = n.now
	free := n.vote == None || n.vote == m.From
	grant := free && !n.log.isAheadOf(m.Index, m.LogTerm)
	if grant {
		if n.vote == None {
			n.castVote(m.From)
		}
		n.resetElectionTimer()
	}
	n.answerCandidate(VoteReply, m, grant)
}

func (n *Node) handlePreVote(m *Message) {
	grant := m.Term > n.term && !n.hearsLeader() && !n.log.isAheadOf(m.Index, m.LogTerm)
	n.answerCandidate(PreVoteReply, m, grant)
}

func (n *Node) answerCandidate(kind MessageKind, request *Message, grant bool) {
	if !n.hearsLeader() && n.log.isAheadOf(request.Index, request.LogTerm) {
		n.blocksElection = true
	}
	n.sync()
	m := n.message(kind, request.From)
	if grant {
		m.Term = request.Term
	} else {
		m.Reject = true
		n.emit(VoteRefused, request.From, 0)
	}
	n.send(m)
}

func (n *Node) handleVoteReply(m *Message) {
	awaited := n.role == Candidate && m.Kind == VoteReply ||
		n.role == PreCandidate && m.Kind == PreVoteReply && m.Term == n.term+1
	if awaited && !m.Reject {
		n.countVote(m.From)
	}
}

func (n *Node) countVote(voter ID) {
	n.votes = n.votes.With(voter)
	switch {
	case !n.config.hasQuorum(n.votes):
	case n.role == PreCandidate:
		n.becomeCandidate(false)
	default:
		n.becomeLeader()
	}
}
