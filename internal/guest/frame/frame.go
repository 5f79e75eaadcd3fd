// Package frame is what passes between the simulator and a program.
//
// They take turns. The one whose turn it is puts frames into a [Buffer] in memory that both have mapped, and then
// writes a [Bell] to a pipe. What a program has put there is therefore not lost if it dies in its turn.
package frame

// A Kind says what a frame is, and what its fields mean.
type Kind uint32

// From the simulator.
const (
	Boot      Kind = iota + 1 // ID: seed; A: own address; B: number of nodes; Name: host name; Data: calls to refuse
	Step                      // run until all goroutines are blocked; A: the clock, in Unix nanoseconds
	Input                     // Data: for standard input
	Signal                    // A: its number
	Synced                    // ID: as in Sync; A: 1 if it failed
	MendDisk                  // writes no longer fail
	BreakDisk                 // they fail for paths that match Name; A: 1 if only those fail that need more space
	Preempt                   // ID: seed; A: the longest that a goroutine is held up before a lock, or 0
)

// From the program.
const (
	Ready       Kind = iota + 16 // its initialisers have run; A: 1 if they drew a random number or read the date
	Done                         // its turn ends; A: nanoseconds to its next timer, or -1; B: 1 if it waits for input; C: bytes of it read
	Output                       // ID: Stdout, Stderr or Runtime; Data
	Sync                         // ID names it; A: the inode
	DiskError                    // a write has failed because of BreakDisk
	Preempted                    // for the first time at the place Name; A: for how long
	Unsimulated                  // Name: what it asked for; Data: the stack
	Hangs                        // it has used too much processor time in one turn, and dies
	Outgrows                     // it has too much live memory, and dies
	Killed                       // by a signal that it does not handle; A: its number
	Exited                       // A: the wait status; B: processor time of this and all earlier copies, in nanoseconds
)

// In both directions. ID is one end of a connection.
const (
	Change    Kind = iota + 32 // to the files; see package tree
	Dial                       // A: the caller's address; B: the one that it calls
	Accept                     // the connection is made
	Data                       // Data
	Window                     // A: how many more bytes have been read
	Finish                     // no more data will come; A: 1 if the socket is closed altogether
	Reset                      // the connection is refused or broken; A: 1 if it has timed out
	Datagram                   // A: from; B: to; C: 1 if the sender is to hear of a refusal; Data
	KeepAlive                  // only from the program; in nanoseconds, A: idle time or 0; B: time for probes; C: time for data or 0
	Refusal                    // of a datagram that has found no socket; A: from; B: to
)

const (
	// WindowSize is the most bytes that can be written to a connection and not yet read: both its buffers together.
	WindowSize = 1 << 20
	// WindowStep is how many must be read before a Window tells the writer.
	WindowStep = WindowSize / 4
)

// The streams of Output.
const (
	Stdout  = 1
	Stderr  = 2
	Runtime = 3 // the standard error of print and of a panic
)

// A Frame is one thing that one side tells the other. Its Data is valid only until the turn ends.
type Frame struct {
	Kind           Kind
	ID, A, B, C, D int64
	Name           string
	Data           []byte
}

// Flag returns how a frame holds a truth value.
func Flag(set bool) int64 {
	if set {
		return 1
	}
	return 0
}

// A Bell is the byte that ends a turn.
type Bell = byte

// The bells.
const (
	Go   Bell = 'g' // it is your turn
	Die  Bell = 'k' // to a program: exit at once
	Dead Bell = 'x' // from a template: its copy has exited
)

// The descriptors that a program starts with.
const (
	FromSimulator = 3
	ToSimulator   = 4
	SharedMemory  = 5 // two buffers: the simulator's, then the program's
)
