package pbft

import "fmt"

// Event is something that happened at a replica or client.
type Event struct {
	Kind EventKind
	// View is the view that the replica is in or is changing to, or that the client believes current.
	View View
	// Seq is the sequence concerned, if any.
	Seq Seq
	// Message is the message concerned, if any; each kind says which.
	Message *Message
}

// EventKind says what an [Event] reports.
type EventKind uint8

// The kinds of event.
const (
	// EnteredView: the replica works in View, from a NewView or from its start.
	EnteredView EventKind = iota
	// LeftView: the replica has asked for View with the ViewChange in Message.
	LeftView
	// Leads: the replica is the working primary of View.
	Leads
	// StopsLeading: the replica is no longer the working primary of View.
	StopsLeading
	// Accepted: the replica has proposed or accepted the PrePrepare in Message.
	Accepted
	// Prepared: the PrePrepare in Message has prepared.
	Prepared
	// Committed: the PrePrepare in Message has committed. Sequences commit in any order, and again in later views.
	Committed
	// Delivered: the PrePrepare in Message was next in order, and all its requests have been dealt with.
	Delivered
	// Executed: the Request in Message has taken effect at Seq. A restart repeats those after the stable checkpoint.
	Executed
	// Checkpointed: the replica has voted for its state at Seq with the Checkpoint in Message.
	Checkpointed
	// Stabilized: the checkpoint at Seq is stable by the CheckpointProof in Message.
	Stabilized
	// Restored: the state is now that of the State in Message, from storage or from a peer.
	Restored
	// Recovered: the replica has started from records in its storage.
	Recovered
	// Batched: the PrePrepare in Message, which the replica proposes, holds several requests.
	Batched
	// WindowFull: a request waits at the primary for a checkpoint to move the water marks.
	WindowFull
	// Forwarded: a backup has passed the Request in Message to the primary.
	Forwarded
	// RepeatedReply: the Request in Message was answered from the reply cache.
	RepeatedReply
	// SkippedDuplicate: the Request in Message was ordered again at Seq, and not executed again.
	SkippedDuplicate
	// AnsweredRead: the Read in Message was answered from the state at Seq.
	AnsweredRead
	// HeldEarly: the PrePrepare in Message came before its NewView and is kept for it.
	HeldEarly
	// Joined: the replica follows f+1 others into a view change.
	Joined
	// BackedOff: the replica gives up on a view that never started, and will wait longer for the next.
	BackedOff
	// CarriedRequest: a new view keeps the PrePrepare in Message at its sequence.
	CarriedRequest
	// FilledGap: a new view has the null request at Seq.
	FilledGap
	// CaughtUp: Seq has committed by the CommitProof in Message.
	CaughtUp
	// TransferredState: the State in Message came from a peer.
	TransferredState
	// Retransmitted: Message goes to a peer whose Status shows that it may lack it.
	Retransmitted
	// Rejected: Message is malformed, forged or fails its proof. It may be nil.
	Rejected
	// Retried: the client has sent the Request in Message again, to all replicas.
	Retried
	// ReadFellBack: the client has given up on the Read in Message and orders it.
	ReadFellBack
	// ReadFast: the Read in Message has finished without being ordered.
	ReadFast
)

var eventNames = [...]string{
	EnteredView:      "entered-view",
	LeftView:         "left-view",
	Leads:            "leads",
	StopsLeading:     "stops-leading",
	Accepted:         "accepted",
	Prepared:         "prepared",
	Committed:        "committed",
	Delivered:        "delivered",
	Executed:         "executed",
	Checkpointed:     "checkpointed",
	Stabilized:       "stabilized",
	Restored:         "restored",
	Recovered:        "recovered",
	Batched:          "batched",
	WindowFull:       "window-full",
	Forwarded:        "forwarded",
	RepeatedReply:    "repeated-reply",
	SkippedDuplicate: "skipped-duplicate",
	AnsweredRead:     "answered-read",
	HeldEarly:        "held-early",
	Joined:           "joined",
	BackedOff:        "backed-off",
	CarriedRequest:   "carried-request",
	FilledGap:        "filled-gap",
	CaughtUp:         "caught-up",
	TransferredState: "transferred-state",
	Retransmitted:    "retransmitted",
	Rejected:         "rejected",
	Retried:          "retried",
	ReadFellBack:     "read-fell-back",
	ReadFast:         "read-fast",
}

func (k EventKind) String() string {
	if int(k) >= len(eventNames) {
		return fmt.Sprintf("EventKind(%d)", uint8(k))
	}
	return eventNames[k]
}
