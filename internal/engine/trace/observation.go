package trace

import (
	"github.com/quorumsim/quorumsim/sim"
)

// A Kind is what an observation tells.
type Kind uint8

// The kinds of observation. A node reports those up to Marks; the kernel reports the rest.
const (
	Enters       Kind = iota + 1 // Args: epoch
	Leads                        // Args: epoch
	StopsLeading                 // Args: epoch
	Commits                      // Args: index, digest
	Applies                      // Args: index, request's number; Peer: its client
	Restores                     // Args: index
	HasState                     // Args: index, digest, and 1 if more requests may follow at that index
	Reconfigures                 // Args: voters, outgoing voters, learners
	Marks                        // Name, and Args as given
	Restarts
	Crashes // Args: unsynced writes lost; on a whole program, Message says what they were
	Halts   // it stopped itself, after an injected disk error or with an excuse
	// The rest are made only for nodes on which the kernel's Watch has asked for them.
	Sends    // Name, Peer, Message
	Receives // Name, Peer, Message; Args: the step in which it set out
	Syncs    // a sync begins; on a whole program, Message is the file's path
	Synced   // likewise
	// Only whole programs make these.
	Sending // it is about to send; as Sends
	Writes  // Message: the path; Args: how many bytes, and where
	Renames // it is about to; Message: the old path
	Renamed // Message: the new path
	Logs    // Message: the line
	// No trigger can wait for these.
	Disconnects // Message says what has become of a connection
	Damaged     // Message says what has been done to synced data
	// Kinds is one more than the last kind.
	Kinds
)

var kindNames = [Kinds]string{
	"", "enters", "leads", "stops-leading", "commits", "applies", "restores", "has-state", "reconfigures", "marks",
	"restarts", "crashes", "halts", "sends", "receives", "syncs", "synced", "sending", "writes", "renames", "renamed", "logs",
	"disconnects", "damaged",
}

// String returns the word by which a fault's trigger names the kind.
func (k Kind) String() string { return kindNames[k] }

// IsTraced reports whether an observation of the kind is an event of its own. The others repeat one.
func (k Kind) IsTraced() bool { return k != Sends && k != Receives && k != Sending && k != Logs }

// An Observation is a fact about one node, in words that no protocol owns.
// Checkers, triggers, coverage, latency studies and reports all read this one stream.
type Observation struct {
	Kind    Kind
	Name    Name
	Peer    sim.ID
	Args    [3]uint64
	Message any
}

// A Name is a message type or a mark, as a small number.
// The zero Name is none.
type Name uint16
