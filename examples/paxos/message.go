package paxos

// A Ballot numbers an attempt to lead. Node i of n uses those that leave i-1 when divided by n,
// so no two nodes use the same.
type Ballot uint64

// A Vote says that an acceptor has accepted a value for a slot. Slots count from 1.
type Vote struct {
	Ballot Ballot
	Slot   uint64
	Value  []byte
}

// A Message is one of the types below. Nobody changes one that has been sent.
type Message any

type (
	// Prepare asks for a promise, and for the votes in all slots from one on (phase 1a).
	Prepare struct {
		Ballot Ballot
		From   uint64
	}
	// Promise is a promise to accept nothing in a lower ballot (phase 1b).
	Promise struct {
		Ballot Ballot
		Votes  []Vote
	}
	// Accept asks for a vote (phase 2a).
	Accept Vote
	// Accepted gives it (phase 2b).
	Accepted struct {
		Ballot Ballot
		Slot   uint64
	}
	// Reject tells a proposer of a higher ballot.
	Reject struct{ Promised Ballot }
	// Heartbeat says that the leader lives, and how many slots it has delivered.
	Heartbeat struct {
		Ballot    Ballot
		Delivered uint64
	}
	// Fetch asks for the chosen values from a slot on.
	Fetch struct{ From uint64 }
	// Chosen holds the values of consecutive slots.
	Chosen struct {
		From   uint64
		Values [][]byte
	}
)
