package pbft

// Host receives the effects of a replica or client, in the order in which they must happen.
// Its methods must not call Step, Tick or Submit.
type Host interface {
	// Send hands a message to the network, which may lose, repeat and reorder it.
	Send(to ID, m *Message)
	// Event reports a step of the protocol. Nothing depends on what the host does with it.
	Event(e Event)
}

// StateMachine is the replicated service. It must be deterministic and accept any bytes as a command.
// It must not change its arguments, nor a slice once it has returned it.
type StateMachine interface {
	// Apply executes an ordered command, which may also be a read, and returns its result.
	Apply(command []byte) []byte
	// Query answers a read as Apply would, and changes nothing whatever the command is.
	Query(command []byte) []byte
	// Snapshot encodes the state. Equal states must give equal bytes.
	Snapshot() []byte
	// Restore replaces the state with a snapshot.
	Restore(snapshot []byte) error
}
