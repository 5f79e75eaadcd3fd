package raft

import (
	"fmt"
	"time"
)

// Role is the part that a server plays in its term.
type Role uint8

// The roles. A learner is a follower that never stands.
const (
	Follower Role = iota
	PreCandidate
	Candidate
	Leader
)

var roleNames = [...]string{"follower", "pre-candidate", "candidate", "leader"}

// String returns the role in lower case.
func (r Role) String() string {
	if r > Leader {
		return fmt.Sprintf("Role(%d)", uint8(r))
	}
	return roleNames[r]
}

// Status describes a node at one moment.
type Status struct {
	ID   ID
	Role Role
	Term uint64
	// Vote is the server that this one voted for in Term, and Leader the one known to lead it.
	Vote, Leader ID
	// Votes holds the servers that have granted this candidate or leader their vote.
	Votes Set
	// LastContact is when a vote request or a leader's message of the then current term last
	// arrived, or [Never].
	LastContact time.Duration
	// Config is the configuration in force, or zero if the node has none yet.
	Config Config
	// Commit is the index of the last entry known to be committed. It has been applied.
	Commit uint64
	// SnapshotIndex is the last index that the snapshot covers, and Entries is the log after
	// it, which must not be modified.
	SnapshotIndex uint64
	Entries       []Entry
	// LastIndex and LastTerm are the end of the log.
	LastIndex, LastTerm uint64
}

// Status describes the node. It allocates nothing.
func (n *Node) Status() Status {
	return Status{
		ID: n.opts.ID, Role: n.role, Term: n.term, Vote: n.vote, Leader: n.leader, Votes: n.votes,
		LastContact: n.lastContact, Config: n.config, Commit: n.commit,
		SnapshotIndex: n.log.base, Entries: n.log.after(n.log.base),
		LastIndex: n.log.last(), LastTerm: n.log.lastTerm(),
	}
}
