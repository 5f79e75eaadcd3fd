package kernel

// A Rank orders the control events of one moment. They all run before any node's input, and in this order:
//
//  1. a fault's own later actions, such as an operator who looks at the cluster
//  2. faults start and end, in the order of the plan
//  3. nodes start for the first time, and then those that had halted start again
//  4. the calm phase begins
//  5. clients begin operations, in the order of the clients
//  6. connections send again what has not arrived
//  7. progress is judged
//
// So it makes no difference when an event was scheduled, and a run that is steered by hand replays from its scenario.
type Rank uint32

// MaxFaults is the most faults that have a rank.
const MaxFaults = 100_000

// The ranks of single events.
const (
	ActionRank Rank = 0
	BootRank   Rank = 2 * MaxFaults
	CalmRank   Rank = 1 << 18
	StreamRank Rank = JudgeRank - 1
	JudgeRank  Rank = 1<<rankBits - 1

	firstClientRank Rank = 1 << 19
)

// StartRank is that of the start of the fault at a place in the plan.
func StartRank(fault int) Rank { return Rank(2 * fault) }

// EndRank is that of its end.
func EndRank(fault int) Rank { return StartRank(fault) + 1 }

// RebootRank is that of the restart of an instance that has halted.
func RebootRank(e *Instance) Rank { return BootRank + 1 + Rank(e.index) }

// ClientRank is that of a client's next operation.
func ClientRank(client *Instance) Rank { return firstClientRank + Rank(client.index) }

// A control event's order is its rank and then a running number. All lie below the order of every input.
const (
	rankBits   = 20
	firstOrder = 1 << (2 * rankBits)
)
