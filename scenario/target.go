package scenario

import (
	"cmp"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A Target is an implementation under test. Name and Setup are needed; the rest sharpens the search and the story.
// A Target is shared by runs, and must not change or hold their state.
type Target struct {
	Name, Doc string
	// Setup prepares one run. It reports an error if the options or the size make no sense.
	// It is also called just to learn the time scale, so it should be cheap.
	Setup func(*Config) (System, error)

	Nodes   Sizes
	Options []Option
	Words   checkers.Words

	Messages sim.Messages
	// MessageTypes and Marks are where the search aims its faults. Repeating a type makes it a likelier aim.
	MessageTypes []string
	Marks        []Mark

	// Processes says that nodes are whole programs, as package targetfile makes them. Paths are then patterns
	// of their files, at which the search aims too.
	Processes bool
	Paths     []string
	// Unreported names triggers that its nodes never give, such as "commits". The search waits for others.
	Unreported []string

	Faults     []*faults.Kind // besides [faults.Kinds], such as [faults.Reconfigure]
	Lies       []faults.Lie
	Services   []*workload.Service // if any, seeds draw from these; the built-in ones can still be named
	Invariants []Invariant

	// Presets are published failover experiments, and Equivocation names the lie by which a leader
	// proposes different things to different nodes. Both are for latency studies.
	Presets      []Preset
	Equivocation string

	// Source is filled in by simrun, for a target that it builds.
	Source Source
	// Unavailable says why the target cannot run in this build, if it cannot.
	Unavailable error
}

// Sizes are the numbers of nodes that a target can run with. The zero value is 1 to [sim.MaxNodes], drawing 3 to 5.
type Sizes struct {
	Min, Max int
	// Draw is what seeds choose from; repeat a size to make it likelier. The first is the default.
	Draw []int
}

var usualSizes = []int{3, 3, 3, 3, 4, 5}

// OrDefault fills in what is zero.
func (s Sizes) OrDefault() Sizes {
	s.Min = max(s.Min, 1)
	s.Max = cmp.Or(s.Max, sim.MaxNodes)
	switch {
	case s.Draw != nil:
	case s.Min <= slices.Min(usualSizes) && s.Max >= slices.Max(usualSizes):
		s.Draw = usualSizes
	default: // Only the size that is nearest to the usual one.
		s.Draw = []int{min(max(s.Min, usualSizes[0]), s.Max)}
	}
	return s
}

// A Mark declares something that nodes report with [sim.Env.Mark].
type Mark struct {
	Name string
	// Text tells it in a story, after the node's name: "votes for {node} in term {epoch}". The placeholders take
	// the arguments in order, and are {node}, {nodes} for a set, {epoch}, {index}, {digest} and {n} for any number.
	Text string
}

// An Invariant is a promise about the nodes' live state. It is checked whenever a node has handled an input.
type Invariant struct {
	Name string
	// Check is given the nodes by ID, so nodes[0] is always nil. A node is nil too while it is down or has
	// queued effects, and if it is Byzantine.
	Check func(nodes []sim.Node) error
}

// A System is a target as it is set up for one run: how to start its nodes, and what it promises.
// Start and Timeout are needed. Seeds draw only faults under which the promises hold.
type System struct {
	// Start makes a node from what is on its disk. It is called at time zero and after each crash.
	Start func(*sim.Env) sim.Node
	// Timeout is the time scale: about how long nodes wait before they suspect a leader.
	Timeout time.Duration
	// Heartbeat is the time between an idle leader's messages, if that is fixed.
	// Latency studies take the leader away at a uniform point of it.
	Heartbeat time.Duration

	// Client makes the protocol's own client, which should try again after the timeout. Nil is the built-in one.
	Client func(env *sim.Env, timeout time.Duration) workload.Client
	// Outstanding is how many operations the protocol's own client can have in progress, if more than one.
	Outstanding int
	// SendOnce says that nodes do not recognise a retried request. Clients then never send a write twice.
	SendOnce bool
	// InOrder says that the protocol needs links that keep order.
	InOrder bool
	// Excludes names fault kinds that the system does not claim to survive with these options.
	Excludes []string
	// Byzantine is how many Byzantine nodes it tolerates.
	Byzantine int
	// ClockBound is the drift of any one clock from true time up to which it is safe, if safety rests on clocks.
	ClockBound sim.Ratio

	// RisingEpochs promises that a node never reports an earlier epoch than before, except after a restart.
	RisingEpochs bool

	// Deadline is how long a client may have to wait once the faults have ended, backoff included.
	// Zero is 100 times Timeout; [sim.Forever] promises nothing.
	Deadline time.Duration
	// SlowestSync is the longest that a sync may take, if progress needs many of them in a row.
	// Zero asks only that a round trip with a sync at each end fits in Timeout.
	SlowestSync time.Duration
	// Quorum returns how many of so many voters it needs for progress. Nil is a majority.
	Quorum func(voters int) int
	// FormsIn is how long a new cluster must be left alone, if it forms by a procedure that does not survive faults.
	// Seeds draw no fault and no operation before then, and chance disturbs no message.
	FormsIn time.Duration
	// FormsWithAll says that it needs every node, and not just a quorum, until it has first served a client.
	FormsWithAll bool
	// Excuse, if it is set, says why no progress is due after what has happened in this run, or nothing if it is.
	// Sound is the nodes that no lasting fault disturbs.
	Excuse func(sound sim.NodeSet) string
	// CatchUp promises that every connected member then also learns all that is committed.
	CatchUp bool
	// CutLinks promises progress even if nodes outside a connected quorum stay partly connected to it.
	CutLinks bool
	// Stable promises that such nodes cannot keep deposing leaders either, as long as the cuts are steady.
	Stable bool

	relay
}

// Kinds returns the kinds of fault that the target has: the built-in ones, then its own.
func (t *Target) Kinds() []*faults.Kind { return slices.Concat(faults.Kinds, t.Faults) }

// Kind returns the kind of fault of that name, or nil.
func (t *Target) Kind(name string) *faults.Kind {
	vocabulary := plan.Vocabulary{Kinds: t.Faults}
	return vocabulary.Kind(name)
}

// vocabulary returns what faults can speak of in a scenario of this target.
func (t *Target) vocabulary(s *Scenario) plan.Vocabulary {
	return plan.Vocabulary{
		Nodes: s.Nodes + s.Spares, Clients: s.Workload.Clients, Byzantine: s.Byzantine.Named(), Kinds: t.Faults, Lies: t.Lies,
		Processes: t.Processes,
	}
}

// Names returns the names that a fault may use for message types and marks; nil if the target declares none.
func (t *Target) Names() (messages, marks []string) {
	names := t.MessageTypes
	if !t.Processes {
		names = slices.Concat(names, wire.MessageTypes)
	}
	for _, name := range names {
		if t.MessageTypes != nil && !slices.Contains(messages, name) {
			messages = append(messages, name)
		}
	}
	for _, m := range t.Marks {
		marks = append(marks, m.Name)
	}
	return messages, marks
}

// AllServices returns the target's own services, then the built-in ones. The first is the default.
func (t *Target) AllServices() []*workload.Service {
	switch {
	case len(t.Services) == 0:
		return workload.Services
	case t.Processes: // Its client knows no other.
		return t.Services
	}
	return slices.Concat(t.Services, workload.Services)
}

// Service returns the service of that name, or nil.
func (t *Target) Service(name string) *workload.Service {
	for _, s := range t.AllServices() {
		if s.Name == name {
			return s
		}
	}
	return nil
}
