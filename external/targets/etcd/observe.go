package etcd

import (
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	preVotes          = "pre-vote"
	stands            = "stands"
	votes             = "votes"
	voteRefused       = "vote refused"
	follows           = "follows"
	handsOver         = "hands over"
	appendRejected    = "append rejected"
	logTruncated      = "log truncated"
	firstCommit       = "first commit"
	snapshotTaken     = "snapshot taken"
	snapshotSent      = "snapshot sent"
	snapshotInstalled = "snapshot installed"
	changeLogged      = "change logged"
	singleChange      = "single change"
	jointChange       = "joint change"
	jointLeft         = "joint left"
	hasLearners       = "learners"
	leaderRemoved     = "leader removed"
	proposalDropped   = "proposal dropped"
	readServed        = "read by index"
)

var marks = []scenario.Mark{
	{Name: preVotes, Text: "asks for pre-votes in term {epoch}"},
	{Name: stands, Text: "stands for election in term {epoch}"},
	{Name: votes, Text: "votes for {node} in term {epoch}"},
	{Name: voteRefused, Text: "refuses {node} its vote in term {epoch}"},
	{Name: follows, Text: "follows {node} in term {epoch}"},
	{Name: handsOver, Text: "tells {node} to take over"},
	{Name: appendRejected, Text: "rejects the entries of {node} after index {index}"},
	{Name: logTruncated, Text: "overwrites its log from index {index}"},
	{Name: firstCommit, Text: "commits its first entry of term {epoch}, at index {index}"},
	{Name: snapshotTaken, Text: "takes a snapshot up to index {index}"},
	{Name: snapshotSent, Text: "sends {node} its snapshot up to index {index}"},
	{Name: snapshotInstalled, Text: "installs a snapshot up to index {index}"},
	{Name: changeLogged, Text: "logs a change of membership at index {index}"},
	{Name: singleChange, Text: "applies index {index}: the voters are {nodes}"},
	{Name: jointChange, Text: "applies index {index}: a joint change from {nodes} to {nodes}"},
	{Name: jointLeft, Text: "applies index {index}: the joint change ends, and the voters are {nodes}"},
	{Name: hasLearners, Text: "has the learners {nodes}"},
	{Name: leaderRemoved, Text: "has applied its own removal as a voter while it led"},
	{Name: proposalDropped, Text: "drops a proposal"},
	{Name: readServed, Text: "answers a read with the read index {index}"},
}

// observe reports what a Ready tells of the node, and whether its term and vote are as before.
func (n *node) observe(rd *raft.Ready) (sameVote bool) {
	oldSoft, oldHard := n.soft, n.hard
	if rd.SoftState != nil {
		n.soft = *rd.SoftState
	}
	if rd.HardState != nil {
		n.hard = hardStateOf(rd)
		n.auditHardState(oldHard, n.hard)
	}
	sameVote = n.hard.term == oldHard.term && n.hard.vote == oldHard.vote
	if !sameVote || rd.SoftState != nil {
		n.observeElection(oldSoft, oldHard)
	}
	for _, e := range rd.Entries {
		if isChange(e) {
			n.env.Mark(changeLogged, e.GetIndex())
		}
	}
	for _, e := range rd.CommittedEntries {
		n.observeCommit(e)
	}
	return sameVote
}

func (n *node) observeCommit(e *pb.Entry) {
	index, term := e.GetIndex(), e.GetTerm()
	n.env.Committed(index, digest(e))
	if term == n.leadsTerm && n.commitTerm != n.leadsTerm {
		n.env.Mark(firstCommit, term, index)
	}
	if n.leadsTerm != 0 && index == n.hard.commit && index > n.audit.countedFrom {
		n.audit.counted = entryID{index, term}
		n.audit.countedIn = n.machine.members
	}
	n.commitTerm = term
}

func digest(e *pb.Entry) uint64 {
	const typeBits = 2
	return sim.Mix(sim.Hash(e.Data), e.GetTerm()<<typeBits|uint64(e.GetType()))
}

func (n *node) observeElection(oldSoft raft.SoftState, oldHard hardState) {
	term := n.hard.term
	newTerm := term != oldHard.term
	leads := n.soft.RaftState == raft.StateLeader
	if n.leadsTerm != 0 && (!leads || term != n.leadsTerm) {
		n.env.StopsLeading(n.leadsTerm)
		n.leadsTerm = 0
	}
	if newTerm {
		n.env.Entered(term)
	}

	vote := n.hard.vote
	newVote := vote != raft.None && (newTerm || vote != oldHard.vote)
	switch {
	case newVote && vote == n.id:
		n.env.Mark(stands, term)
	case newVote:
		n.env.Mark(votes, vote, term)
	}

	newLeader := n.soft.Lead != raft.None && (newTerm || n.soft.Lead != oldSoft.Lead)
	switch {
	case leads && n.leadsTerm == 0:
		n.leadsTerm = term
		n.audit.countedFrom = n.hard.commit
		n.env.Leads(term)
		n.auditElection(term)
	case n.soft.RaftState == raft.StatePreCandidate:
		n.env.Mark(preVotes, term+1)
	case newLeader && !leads:
		n.env.Mark(follows, n.soft.Lead, term)
	}
}

func (n *node) observeChange(before, after members) {
	switch {
	case after.outgoing != 0:
		n.env.Mark(jointChange, n.applied, uint64(after.outgoing), uint64(after.voters))
	case before.outgoing != 0:
		n.env.Mark(jointLeft, n.applied, uint64(after.voters))
	case after.voters != before.voters:
		n.env.Mark(singleChange, n.applied, uint64(after.voters))
	}
	if after.learners&^before.learners != 0 {
		n.env.Mark(hasLearners, uint64(after.learners))
	}
	if id := n.env.ID(); n.leadsTerm != 0 && before.votes(id) && !after.votes(id) {
		n.env.Mark(leaderRemoved)
	}
}
