package scenario

import (
	"cmp"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/garbage"
	"github.com/quorumsim/quorumsim/internal/watchdog"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Probes look into a run without changing it. All are optional.
type Probes struct {
	// Trace receives every event; with States, also each change in a node's described state.
	// The event is valid only during the call.
	Trace  func(*sim.Event)
	States bool
	// Observe receives every observation, also those of Byzantine nodes, and Ended every operation that ends.
	Observe func(*sim.Env, *sim.Observation)
	Ended   func(*workload.Call)
	// BreakAt makes [sim.Breakpoint] be called just before that step.
	BreakAt int
}

// Run runs a scenario to its end. The error is for a scenario that cannot run; a failure is in the result.
func Run(t *Target, s *Scenario, probes Probes) (*Result, error) {
	garbage.Gap()
	x, err := Start(t, s, probes)
	if err != nil {
		return nil, err
	}
	return x.Finish(), nil
}

// An Execution is a run in progress. End it with Finish or Abandon.
type Execution struct {
	target   *Target
	scenario *Scenario
	model    Model
	probes   Probes
	clients  workload.Config // with its defaults filled in

	sim        *sim.Sim
	network    *network.Network
	plan       *faults.Plan
	workload   *workload.Workload
	invariants *checkers.Invariants
	progress   *checkers.Progress
	inspected  []sim.Node
	watch      watchdog.Watch

	calm   calm
	budget budget
	leader sim.ID

	completed   int  // operations
	underFaults bool // one of them completed while a fault was at work

	over        bool
	interrupted bool
	violation   *checkers.Violation
	unknown     string
	result      *Result
}

// Start begins a run, at time zero and before any event. It does not change the scenario.
func Start(t *Target, s *Scenario, probes Probes) (*Execution, error) {
	x, err := start(t, s, probes)
	if err == nil {
		x.calmAt(s.calmTime(x.model.Timeout))
	}
	return x, err
}

func start(t *Target, s *Scenario, probes Probes) (*Execution, error) {
	model, err := t.Model(s)
	if err != nil {
		return nil, err
	}
	vocabulary := t.Vocabulary(s)
	if err := t.validate(s, &model.System, &vocabulary); err != nil {
		return nil, err
	}
	x := &Execution{target: t, scenario: s, model: model, probes: probes, clients: s.Workload}
	x.clients.Timeout = cmp.Or(x.clients.Timeout, model.Timeout)
	x.progress = checkers.NewProgress(vocabulary.Nodes, s.Nodes)
	x.build(vocabulary)
	return x, nil
}

func (x *Execution) build(vocabulary faults.Vocabulary) {
	t, s := x.target, x.scenario
	config := sim.Config{
		Seed: s.Seed, Sync: s.Disk.Sync, Messages: t.Messages, Observe: x.observe,
		Trace: x.probes.Trace, States: x.probes.States, BreakAt: x.probes.BreakAt,
	}
	if len(t.Invariants) > 0 {
		config.Handled, x.inspected = x.inspect, make([]sim.Node, vocabulary.Nodes+1)
	}
	x.sim = sim.New(config)
	x.watch.Traced = config.Trace != nil
	x.invariants = checkers.NewInvariants(x.sim, t.Words, vocabulary.Nodes, vocabulary.Clients)
	if x.model.RisingEpochs {
		x.invariants.DemandRisingEpochs()
	}
	for _, nodes := range [...]sim.NodeSet{sim.FirstNodes(vocabulary.Nodes), faults.Twins(s.Faults, vocabulary.Byzantine)} {
		for id := range nodes.All() {
			x.sim.Add(id, x.model.Start)
		}
	}
	x.workload = workload.New(x.sim, &x.clients, workload.Cluster{
		Nodes: vocabulary.Nodes, Service: t.Service(s.Workload.Service), NewClient: x.model.Client, SendOnce: x.model.SendOnce,
		Invoked: func(c *workload.Call) { x.invariants.Invoked(c.Client) }, Ended: x.ended,
	})
	links := s.Network
	links.InOrder = links.InOrder || x.model.InOrder
	x.network = network.New(x.sim, links)
	x.network.ClientsOnce = x.model.SendOnce
	x.plan = faults.Start(faults.World{
		Vocabulary: vocabulary, Sim: x.sim, Network: x.network, Voters: s.Nodes,
		Timeout: x.model.Timeout, CalmAt: sim.Forever, Prompt: x.workload.Prompt,
	}, s.Faults)
}

// Advance runs all events up to and including a time. It reports false if it stopped earlier,
// because the run is over or was interrupted.
func (x *Execution) Advance(until time.Duration) bool {
	for x.interrupted = false; !x.over && !x.interrupted; {
		if x.runSlice(until) {
			return true
		}
		switch failure := x.sim.Failure(); {
		case failure == nil:
		case failure.Flood:
			x.flooded(failure.Value)
		default:
			x.fail(violationOf(failure, x.sim.Steps()))
		}
		x.checkBudget()
	}
	return false
}

func (x *Execution) runSlice(until time.Duration) bool {
	return x.watch.Run(x.sim, until, x.nextAudit())
}

// Interrupt makes Advance return after the present event. It is for probes.
func (x *Execution) Interrupt() {
	x.interrupted = true
	x.sim.Stop()
}

// Over reports whether the run has failed or come to its end.
func (x *Execution) Over() bool { return x.over }

// Sim returns the simulated world, for looking at its clock and its nodes, until the run is finished.
func (x *Execution) Sim() *sim.Sim { return x.sim }

// System returns what the target's Setup returned.
func (x *Execution) System() *System { return &x.model.System }

// History returns the operations so far.
func (x *Execution) History() []*workload.Call { return x.workload.History() }

func (x *Execution) end() {
	x.over = true
	x.sim.Stop()
}

func (x *Execution) fail(v *checkers.Violation) {
	if x.violation == nil {
		x.violation = v
	}
	x.end()
}

func violationOf(f *sim.Failure, step int) *checkers.Violation {
	v := panicOf(f.Culprit, &sim.Panic{Value: f.Value, Site: f.Site, Stack: f.Stack})
	if f.Env != nil {
		v.Nodes, v.Steps = sim.SetOf(f.Env.ID()), []int{step}
	}
	return v
}

func panicOf(culprit string, p *sim.Panic) *checkers.Violation {
	return &checkers.Violation{
		Check: checkers.Panic, Message: fmt.Sprintf("%s panics in %s: %v", culprit, p.Site, p.Value), Site: p.Site, Stack: p.Stack,
	}
}
