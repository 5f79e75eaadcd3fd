package scenario

import (
	"errors"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Drive is [Start] for a run that is steered as it goes, with Inject, Heal and Submit. It works on a copy of the
// scenario, to which each action is added. The scenario's own faults and operations, listed or drawn, happen as in any run.
// The calm phase begins at the scenario's Calm or, if that is zero, at Finish.
func Drive(t *Target, s *Scenario, probes Probes) (*Execution, error) {
	s = s.Clone()
	x, err := start(t, s, probes)
	if err != nil {
		return nil, err
	}
	x.driven = true
	if s.Calm != 0 {
		x.calmAt(s.Calm)
	}
	// A lie that is injected later can use what faulty nodes have seen from the start, as it will in a replay.
	x.plan.Stage.StartRemembering()
	return x, nil
}

// Scenario returns the scenario of the run. Once a driven run is finished, running it gives the same run again.
func (x *Execution) Scenario() *Scenario { return x.scenario }

// ErrTooLate is the error of an action on a driven run that is over, or has come to its calm phase.
var ErrTooLate = errors.New("the run is over, or its calm phase has begun")

// next returns the time of an action by hand. It is a moment after now, because events at the present time
// have run already, and in a replay the action would come before them.
func (x *Execution) next() (time.Duration, error) {
	if !x.driven {
		return 0, errors.New("the run was not started with Drive")
	}
	if x.over {
		return 0, ErrTooLate
	}
	next := x.sim.Now() + time.Microsecond
	if next >= x.plan.Stage.CalmAt {
		return 0, ErrTooLate
	}
	return next, nil
}

// Inject adds a fault, which starts or begins to watch for its trigger now, or at its At if that is later.
// It returns the fault's place in the plan.
func (x *Execution) Inject(f faults.Fault) (int, error) {
	now, err := x.next()
	if err != nil {
		return 0, err
	}
	f.At = max(f.At, now)
	vocabulary := x.plan.Vocabulary
	vocabulary.Messages, vocabulary.Marks = x.target.Names()
	if err := vocabulary.Validate(&f); err != nil {
		return 0, err
	}
	if plan.Twins([]faults.Fault{f}, vocabulary.Byzantine)&^plan.Twins(x.scenario.Faults, vocabulary.Byzantine) != 0 {
		return 0, errors.New("a twin must exist from the start: put a first twin fault for that node into the scenario")
	}
	x.scenario.Faults = append(x.scenario.Faults, f)
	x.plan.Add(f)
	x.Advance(now)
	return len(x.scenario.Faults) - 1, nil
}

// Heal ends the fault at a place in the plan now. It must have started, with no trigger and no duration of its own.
func (x *Execution) Heal(index int) error {
	now, err := x.next()
	if err != nil {
		return err
	}
	if index < 0 || index >= len(x.scenario.Faults) {
		return errors.New("the plan has no such fault")
	}
	f := &x.scenario.Faults[index]
	if f.Cued() || f.For != 0 || f.At >= now || !x.plan.Kind(f.Do).Lasts() {
		return errors.New("only a lasting fault that has started, and has no trigger and no end, can be healed")
	}
	f.For = now - f.At
	x.plan.End(index, now)
	x.Advance(now)
	return nil
}

// Submit adds an operation, which begins now, or at its At if that is later, or as soon afterwards as its client is free.
// The scenario's workload must have a List, even an empty one. To prompt a client that draws its operations, inject a request.
func (x *Execution) Submit(op workload.Op) error {
	now, err := x.next()
	if err != nil {
		return err
	}
	if x.scenario.Workload.List == nil {
		return errors.New("the clients draw their operations; give the workload a List, even an empty one, or inject a request")
	}
	op.At = max(op.At, now)
	if err := clients.ValidateOp(&op, x.target.Service(x.clients.Service), x.plan.Nodes, x.plan.Clients); err != nil {
		return err
	}
	x.scenario.Workload.List = append(x.scenario.Workload.List, op)
	x.workload.Add(op)
	x.Advance(now)
	return nil
}

// closeByHand begins the calm phase of a driven run, once every fault with a set time has had it.
func (x *Execution) closeByHand() {
	now := x.sim.Now()
	calm := now
	for _, f := range x.scenario.Faults {
		end := f.At
		if f.Cued() {
			// It may have fired just now. A fault that was begun with no calm phase in sight must not be cut short by one.
			end = max(end, now)
		}
		if f.For != sim.Forever {
			end += f.For
		}
		calm = max(calm, end)
	}
	x.scenario.Calm = calm + time.Microsecond
	x.calmAt(x.scenario.Calm)
}
