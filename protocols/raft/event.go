package raft

// Event is something that a node did. Its pointers are valid only during [Host.Event].
type Event struct {
	Kind EventKind
	// Peer is the other server concerned, if any.
	Peer ID
	// Term is the node's current term.
	Term uint64
	// Index is the position in the log concerned, if any.
	Index uint64
	// Entry is set for [Committed], [Applied], [DuplicateSkipped] and [RequestExpired].
	Entry *Entry
	// Config is set for [ConfigChanged].
	Config *Config
}

// EventKind says what an [Event] reports.
type EventKind uint8

// The kinds of event.
const (
	EnteredTerm    EventKind = iota // the term rose, or the node restarted in it
	PreVoteStarted                  // the node asks whether it could win
	Campaigned                      // the node stands as a candidate
	Voted                           // the vote for Peer, perhaps the node itself, is durable
	VoteRefused                     // Peer was refused a vote or pre-vote
	VoteIgnored                     // Peer's candidacy was ignored because a leader is alive
	Elected                         // the node leads Term
	SteppedDown                     // the node no longer leads Term
	Followed                        // the node heard from Peer, the leader of Term
	QuorumLost                      // no quorum answered the leader for an election timeout

	TransferStarted  // the leader began to hand over to Peer
	TransferAborted  // Peer did not take over in time
	TransferAccepted // the node stands because Peer told it to

	Batched     // several entries from Index on went to Peer in one message
	Pipelined   // entries from Index on went to Peer before earlier ones were answered
	Backtracked // Peer's log did not match, and the leader retries from Index
	Truncated   // the conflicting entries from Index on were dropped

	Committed        // Entry is committed at Index; reported for every entry, in order
	Applied          // the request in Entry took effect at Index
	DuplicateSkipped // the request in Entry had taken effect, or was superseded, before Index

	SnapshotTaken    // a snapshot replaced the log up to Index
	SnapshotSent     // the snapshot up to Index went to Peer
	SnapshotRestored // the state jumped to Index: Peer's snapshot, or with no Peer the stored one

	ConfigChanged // Config, from the entry at Index, is now in force; it is zero if the node has none
	LeaderRemoved // the leader committed a configuration in which it has no vote

	RequestForwarded // a request went on to Peer, the leader
	RequestHeld      // a request waits for a leader
	RequestExpired   // the request in Entry waited for HoldTimeout and was dropped
	RequestShed      // a request was dropped because MaxPending others wait
	ReplyRepeated    // a retried request was answered from its session

	ServedByLog   // a read was answered from its entry at Index
	ServedByIndex // a read was answered at Index after a round of heartbeats
	ServedByLease // a read was answered at Index under a lease

	Joined // the node, which had no configuration, was given the log up to Index by Peer
)

func (n *Node) emit(kind EventKind, peer ID, index uint64) {
	n.host.Event(Event{Kind: kind, Peer: peer, Term: n.term, Index: index})
}

func (n *Node) emitEntry(kind EventKind, index uint64, e *Entry) {
	n.host.Event(Event{Kind: kind, Term: n.term, Index: index, Entry: e})
}
