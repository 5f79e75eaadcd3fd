package checkers

import (
	"cmp"
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

// The names of the built-in checks.
const (
	Linearizability = "linearizability"
	ElectionSafety  = "election-safety"
	Agreement       = "agreement"
	StateAgreement  = "state-agreement"
	AtMostOnce      = "at-most-once"
	Validity        = "validity"
	ApplyOrder      = "apply-order"
	Liveness        = "liveness"
	CatchUp         = "catch-up"
	Stability       = "stability"
	EpochOrder      = "epoch-order"
	Panic           = "panic"
	Storm           = "storm"
	Determinism     = "determinism"
	Exit            = "exit"
	Hang            = "hang"
	Memory          = "memory"
	Logged          = "logged"
	ClientProtocol  = "client-protocol"
)

// A Check is a promise that runs are held to.
type Check struct{ Name, Doc string }

// Checks lists the built-in checks.
var Checks = []Check{
	{Linearizability, "the clients' history has an order that a single copy of the service could have produced"},
	{ElectionSafety, "an epoch has at most one leader"},
	{EpochOrder, "between restarts a node never goes back to an earlier epoch, if the target promises it"},
	{Agreement, "an index is committed with one digest, on all nodes and for the whole run"},
	{StateAgreement, "nodes that have applied the same index have the same state"},
	{AtMostOnce, "a request takes effect at one index, and once"},
	{Validity, "only requests that a client has sent take effect, and none that it saw fail"},
	{ApplyOrder, "a node applies indexes in rising order"},
	{Liveness, "after the faults end, clients are served by the target's deadline"},
	{CatchUp, "after the faults end, every connected node learns all that is committed, if the target promises it"},
	{Stability, "with links cut for good, some leader stays in office, if the target promises it"},
	{Panic, "no node panics, except after an injected disk error"},
	{Storm, "a run does not use up its events while time stands still or nobody is served"},
	{Determinism, "a scenario that is run twice does the same twice"},
	{Exit, "no node ends its process, as by os.Exit or log.Fatal"},
	{Hang, "every handler returns"},
	{Memory, "no node takes memory without bound"},
	{Logged, "no program logs a line that its target file calls a violation"},
	{ClientProtocol, "a client program writes only replies to its requests"},
}

// A Violation is a broken promise. Besides Check and Message, it has what applies of the rest,
// by which a story picks the events that matter.
type Violation struct {
	Check   string
	Message string // the broken promise, with its nodes and values

	// OfHistory says that a service's check found it in the clients' history, after the run had gone on to its end.
	OfHistory bool

	Nodes      sim.NodeSet
	Epoch      *uint64
	Index      *uint64
	Steps      []int  // of the kernel, in which the contradicting observations were made
	Operations []int  // places in the history
	Site       string // of a panic
	Stack      string
}

// Words are a protocol's own names for things. Those left empty are "epoch", "leader" and "index".
type Words struct{ Epoch, Leader, Index string }

// OrDefault fills in the words that are empty.
func (w Words) OrDefault() Words {
	return Words{cmp.Or(w.Epoch, "epoch"), cmp.Or(w.Leader, "leader"), cmp.Or(w.Index, "index")}
}

// ShortDigest returns a few characters by which a person can tell digests apart.
func ShortDigest(digest uint64) string { return fmt.Sprintf("#%04x", sim.Mix(digest, 0)>>48) }
