package raft

// Host receives a node's effects. Its methods must not call the node's Step, Submit, Tick,
// Bootstrap, Reconfigure or Transfer.
type Host interface {
	// Send passes m to server m.To, or loses it. The node reuses *m after the call, so a host
	// that keeps the message copies the struct. What it points to never changes.
	Send(m *Message)
	// Reply answers a request that was submitted to this node, possibly more than once.
	Reply(r Reply)
	// Event reports something that has happened, for logs, metrics and checks.
	Event(e Event)
}

// StateMachine is the service that the cluster replicates. It must be deterministic and start
// empty. Neither side modifies a slice once it has passed to the other.
type StateMachine interface {
	// Apply executes a committed command and returns its result.
	Apply(command []byte) []byte
	// Query executes a read-only command.
	Query(command []byte) []byte
	// Snapshot encodes the whole state.
	Snapshot() []byte
	// Restore replaces the whole state with one that Snapshot encoded.
	Restore(snapshot []byte) error
}

// silence is the host and storage of a node that has stopped.
type silence struct{}

func (silence) Send(*Message) {}
func (silence) Reply(Reply)   {}
func (silence) Event(Event)   {}

func (silence) Load() (State, error)            { return State{}, ErrStopped }
func (silence) SaveVote(uint64, ID)             {}
func (silence) SaveEntries(uint64, []Entry)     {}
func (silence) SaveSnapshot(*Snapshot, []Entry) {}
func (silence) Sync() error                     { return nil }
