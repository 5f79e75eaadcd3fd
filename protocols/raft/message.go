package raft

import (
	"errors"
	"fmt"
	"time"
)

// MessageKind is the type of a [Message].
type MessageKind uint8

// The kinds of message.
const (
	RequestVote     MessageKind = iota + 1 // Index and LogTerm are the candidate's last entry
	VoteReply                              // granted unless Reject
	PreVote                                // as RequestVote, for a Term not yet begun
	PreVoteReply                           // a grant repeats that Term
	AppendEntries                          // Index and LogTerm are the entry before Entries
	AppendReply                            // the log matches up to Index or, with Reject, not at Index
	InstallSnapshot                        // answered by an AppendReply
	TimeoutNow                             // stand for election at once
	StaleTerm                              // answers a request from an earlier term
	Forward                                // Entries[0] is a request submitted at Origin
	ForwardReply                           // Entries[0] names that request; its Command is the result
	Introduce                              // as InstallSnapshot, with the Entries after it, for a server with no configuration
)

var messageNames = [...]string{
	RequestVote: "RequestVote", VoteReply: "VoteReply", PreVote: "PreVote", PreVoteReply: "PreVoteReply",
	AppendEntries: "AppendEntries", AppendReply: "AppendReply", InstallSnapshot: "InstallSnapshot",
	TimeoutNow: "TimeoutNow", StaleTerm: "StaleTerm", Forward: "Forward", ForwardReply: "ForwardReply", Introduce: "Introduce",
}

func (k MessageKind) valid() bool { return k >= RequestVote && k <= Introduce }

// String returns the name of the constant.
func (k MessageKind) String() string {
	if !k.valid() {
		return fmt.Sprintf("MessageKind(%d)", uint8(k))
	}
	return messageNames[k]
}

// Message is what one server sends to another. Entries and Snapshot are shared with the
// sender's log, and nobody may modify them; a copy of the struct is a copy of the message.
type Message struct {
	Kind     MessageKind
	From, To ID
	// Origin is the server at which a forwarded request was submitted.
	Origin ID
	// Reject marks a reply as a refusal.
	Reject bool
	// Transfer marks a candidacy that the leader asked for.
	Transfer bool

	Term uint64
	// Index and LogTerm are a position in the log, as described for each kind.
	Index, LogTerm uint64
	// Commit is the leader's commit index.
	Commit uint64
	// Voters are those of the leader's configuration, outgoing ones included.
	Voters Set
	// Hint, in a rejecting AppendReply, is the last index that may match. LogTerm is its term.
	// A server with no configuration rejects Index 0, and its Hint is a ticket that Introduce repeats.
	Hint uint64
	// Round and Sent are the leader's read round and clock. A follower echoes them.
	Round uint64
	Sent  time.Duration

	Entries  []Entry
	Snapshot *Snapshot
}

// ErrMalformed is wrapped by the errors for messages that no server could have sent.
var ErrMalformed = errors.New("raft: malformed message")

func malformed(reason string) error { return fmt.Errorf("%w: %s", ErrMalformed, reason) }

func (m *Message) validate() error {
	switch {
	case !m.Kind.valid():
		return malformed("unknown kind")
	case !m.From.valid() || !m.To.valid() || m.From == m.To:
		return malformed("bad sender or receiver")
	case m.Index+uint64(len(m.Entries)) < m.Index:
		return malformed("index overflows")
	case m.Kind < InstallSnapshot && m.Snapshot == nil: // The usual kinds carry nothing but entries.
	case (m.Kind == InstallSnapshot || m.Kind == Introduce) != (m.Snapshot != nil):
		return malformed("a snapshot belongs in InstallSnapshot and Introduce, and only there")
	case m.Snapshot != nil && m.Snapshot.validate() != nil:
		return malformed("bad index, sessions or configuration in snapshot")
	case (m.Kind == Forward || m.Kind == ForwardReply) && len(m.Entries) != 1:
		return malformed("forwarding takes exactly one request")
	case m.Kind == Forward && (!m.Origin.valid() || !m.Entries[0].isRequest()):
		return malformed("bad forwarded request")
	}
	for i := range m.Entries {
		if !m.Entries[i].valid() {
			return malformed("bad entry")
		}
	}
	return nil
}
