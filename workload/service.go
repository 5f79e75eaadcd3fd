package workload

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/sim"
)

// An Op is one operation of a client, as a scenario lists it. What Do, Key, Value and Expect mean is up to the service.
type Op struct {
	Client sim.ID        `key:"client"`
	At     time.Duration `key:"at"` // it begins then, or as soon afterwards as its client is free
	To     sim.ID        `key:"to"` // the node to try first; by default, the last that answered
	Do     string        `key:"do"`
	Key    string        `key:"key"`
	Expect string        `key:"expect"`
	Value  string        `key:"value"`
}

// String returns the operation in words, without its client and time.
func (o Op) String() string {
	words := []string{o.Do}
	if o.Key != "" {
		words = append(words, o.Key)
	}
	if o.Expect != "" || o.Do == "cas" {
		words = append(words, fmt.Sprintf("%q to", o.Expect))
	}
	if o.Value != "" {
		words = append(words, fmt.Sprintf("%q", o.Value))
	}
	return strings.Join(words, " ")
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

// A Service is something to replicate.
type Service struct {
	Name, Doc string
	New       func() Machine
	// Draw makes up an operation: its Do, and as needed its Key, Value and Expect.
	Draw func(*Draw) Op
	// Encode appends an operation's command to a buffer, or says why the service has no such operation.
	Encode func(buffer []byte, op *Op) (command []byte, readOnly bool, err error)
	// Model is the sequential specification. Its inputs are of type [Op] and its outputs of type [Output].
	// Without one, a history is checked only if the service [Service.IsKV], and otherwise its verdict is unknown.
	Model *porcupine.Model

	keyValue bool // it is KV or Registers, or was copied from one
}

// Respell puts an operation's Do in lower case, if the service knows it only so.
func (s *Service) Respell(op *Op) {
	lowered := *op
	lowered.Do = strings.ToLower(op.Do)
	if lowered.Do == op.Do || s.knows(op) {
		return
	}
	// A key-value operation may be refused for its values, and then the error should be about those.
	if s.knows(&lowered) || s.IsKV() && slices.Contains(kvVerbs, lowered.Do) {
		*op = lowered
	}
}

func (s *Service) knows(op *Op) bool {
	if s.Encode == nil {
		return false
	}
	_, _, err := s.Encode(nil, op)
	return err == nil
}

// Output is what a Model is told that an operation returned.
type Output struct {
	Result  string
	Unknown bool // the operation never returned, so any result will do
}

// String returns the result in quotes, or "unknown".
func (o Output) String() string {
	if o.Unknown {
		return "unknown"
	}
	return fmt.Sprintf("%q", o.Result)
}

// A Draw is what a service knows when it makes up an operation.
type Draw struct {
	Rand     *sim.Rand
	ReadOnly bool   // a read is wanted, if the service has one
	Key      string // the key to use, if the service has keys
	Unique   string // a value that no other operation of the run is given
	Seen     string // the client's latest result for this key, or what it wrote there since
}

// Services are the built-in services. A target may add its own.
var Services = []*Service{KV, Registers, Adder}

// The steps that the search of a Model may take. A campaign is better off with many runs than with one hard verdict.
const (
	searchSteps       = 300_000
	stepsPerOperation = 200
)

// Check judges whether a history is linearizable. Indices in the result are places in the history.
// The search of a Model ends, with the verdict unknown, after 300,000 steps and 200 more for each operation.
func (s *Service) Check(history []*Call) linear.Result {
	if s.IsKV() {
		operations, err := s.KVHistory(history)
		if err != nil {
			return linear.Result{Verdict: linear.Unknown, Reason: err.Error()}
		}
		return linear.Check(linear.KV, operations, 0)
	}
	if s.Model == nil {
		reason := fmt.Sprintf("the service %s has no Model to check its history against", s.Name)
		return linear.Result{Verdict: linear.Unknown, Reason: reason}
	}
	return linear.CheckModel(*s.Model, ModelHistory(history), searchSteps+stepsPerOperation*len(history))
}

// ModelHistory returns a history as a service's Model takes it.
func ModelHistory(history []*Call) []porcupine.Operation {
	operations := make([]porcupine.Operation, len(history))
	for i, c := range history {
		operations[i] = porcupine.Operation{
			ClientId: c.Client.Client() - 1, Input: c.Op, Output: Output{c.Result, !c.Returned()},
			Call: c.callStamp, Return: c.returnStamp,
		}
	}
	return operations
}
