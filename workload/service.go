package workload

import (
	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/sim"
)

// A Service is something to replicate. To change a part of one, copy it and set that field.
type Service struct {
	Name, Doc string
	New       func() Machine
	// Draw makes up an operation: its Do, and as needed its Key, Value and Expect.
	Draw func(*Draw) Op
	// Encode appends an operation's command to a buffer, or says why the service has no such operation.
	Encode func(buffer []byte, op *Op) (command []byte, readOnly bool, err error)

	// Check judges the history of each run. With neither it nor a Model, the verdict is unknown.
	Check Check
	// Model, if set, takes the place of Check: the history is then judged by [Linearizable].
	Model *porcupine.Model
}

// A Machine is one replica's copy of a service. It must be deterministic.
// Neither it nor its caller changes a slice that has passed between them.
type Machine interface {
	// Apply executes a command and returns its result. It must survive a command that makes no sense.
	Apply(command []byte) []byte
	// Query executes a read-only command. It changes nothing, whatever it is given.
	Query(command []byte) []byte
	Snapshot() []byte
	Restore(snapshot []byte) error
	// Digest returns a hash of the state, equal on machines whose states are.
	Digest() uint64
}

// A Draw is what a service knows when it makes up an operation.
type Draw struct {
	Rand     *sim.Rand
	ReadOnly bool   // a read is wanted, if the service has one
	Key      string // the key to use, if the service has keys
	Unique   string // a value that no other draw of the run is given
	Seen     string // the client's latest result for this key, or what it wrote there since
}

// Services are the built-in services. A target may add its own.
var Services = []*Service{KV, Registers, Adder}
