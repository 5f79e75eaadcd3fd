package scenario

import (
	"cmp"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/judge"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/internal/worker/watchdog"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Probes look into a run without changing it. To see every event, use the package report.
type Probes struct {
	// BreakAt makes [sim.Breakpoint] be called just before that step, for a debugger.
	BreakAt int

	hooks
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

	sim        *kernel.Sim
	network    *links.Network
	plan       *plan.Plan
	roster     *roster.Roster
	workload   *clients.Workload
	invariants *judge.Invariants
	progress   *judge.Progress
	inspected  []sim.Node
	watch      watchdog.Watch

	calm   calm
	budget budget

	completed   int  // operations
	underFaults bool // one of them completed while a fault was at work

	driven      bool // it was started with Drive
	over        bool
	interrupted bool
	violation   *checkers.Violation
	unknown     string
	result      *Result

	machinery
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
	vocabulary := t.vocabulary(s)
	if err := t.validate(s, &model.System, &vocabulary); err != nil {
		return nil, err
	}
	x := &Execution{target: t, scenario: s, model: model, probes: probes, clients: s.Workload}
	x.clients.Timeout = cmp.Or(x.clients.Timeout, model.Timeout)
	x.buildKernel(&vocabulary)
	x.buildJudges(&vocabulary)
	x.buildClients(&vocabulary)
	x.buildNetwork()
	x.buildPlan(&vocabulary)
	return x, nil
}

// Advance runs all events up to and including a time. It reports false if it stopped earlier,
// because the run is over or was interrupted.
func (x *Execution) Advance(until time.Duration) bool {
	x.interrupted = false
	for !x.over && !x.interrupted {
		if x.watch.Run(x.sim, until, x.nextAudit()) {
			return true
		}
		switch failure := x.sim.Failure(); {
		case failure == nil:
		case failure.Flood:
			x.flooded(failure.Value)
		case failure.Undecided:
			x.giveUp(failure.Value)
		default:
			x.fail(violationOf(failure, x.sim.Steps()))
		}
		x.checkBudget()
	}
	return false
}

// Interrupt makes Advance return after the present event. It is for probes.
func (x *Execution) Interrupt() {
	x.interrupted = true
	x.sim.Stop()
}

// Over reports whether the run has failed or come to its end.
func (x *Execution) Over() bool { return x.over }

// Now returns the run's virtual time, until it is finished.
func (x *Execution) Now() time.Duration { return x.sim.Now() }

// Leader returns the live node that leads the highest epoch, or zero if none leads.
// A leader that is cut off counts until it learns that it is deposed, or another takes over.
func (x *Execution) Leader() sim.ID {
	leader, _ := x.roster.Acting(sim.FirstNodes(x.plan.Nodes))
	return leader
}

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

func violationOf(f *kernel.Failure, step int) *checkers.Violation {
	v := panicOf(f.Culprit, &traceback.Panic{Value: f.Value, Site: f.Site, Stack: f.Stack})
	if f.Check != "" {
		v.Check, v.Message = f.Check, f.Value
	}
	if f.Node != nil {
		v.Nodes, v.Steps = sim.SetOf(f.Node.ID()), []int{step}
	}
	return v
}

func panicOf(culprit string, p *traceback.Panic) *checkers.Violation {
	return &checkers.Violation{
		Check: checkers.Panic, Message: fmt.Sprintf("%s panics in %s: %v", culprit, p.Site, p.Value), Site: p.Site, Stack: p.Stack,
	}
}
