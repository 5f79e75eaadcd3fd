// Package steer lets a run's faults be decided while it goes on, from what its nodes report.
//
// All that is done to the run is added to its scenario as plain faults and operations. So what comes out replays
// with no steering, and is audited, shrunk and told like a scenario that was drawn whole.
package steer

import (
	"errors"
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/worker/garbage"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A Steering acts on a run from its start, with Inject, Heal and Submit. When it returns, the run goes on to its end.
// It must decide only by what the run shows and by [Run.Rand], so that a seed still names one run.
//
// The nil Steering does nothing, which leaves the plan that was drawn.
type Steering func(*Run) error

// A Run is one that is being steered.
type Run struct {
	*scenario.Execution
	// Rand is the steering's own stream.
	Rand sim.Rand
	// Observe, if set, is told of all that nodes report. It is called in the middle of a handler, so it must not act.
	Observe func(node sim.ID, o *trace.Observation)

	goal func() bool // of the Await in progress
}

// Play runs a scenario under the steering. It returns the scenario with all that was done, and its result.
func (steering Steering) Play(t *scenario.Target, s *scenario.Scenario) (*scenario.Scenario, *scenario.Result, error) {
	if steering == nil {
		result, err := scenario.Run(t, s, scenario.Probes{})
		return s, result, err
	}
	garbage.Gap()
	r := &Run{Rand: sim.NewRand(s.Seed, 't')}
	hooks := inspect.Hooks{Observe: r.observed, Ended: func(*workload.Call) { r.stopAtGoal() }}
	x, err := scenario.Drive(t, s, hooks.Probes())
	if err != nil {
		return nil, nil, err
	}
	r.Execution = x
	err = steering(r)
	// A run may fail, or reach its calm phase, between any two actions.
	if err != nil && !errors.Is(err, scenario.ErrTooLate) {
		x.Abandon()
		return nil, nil, fmt.Errorf("steering seed %d: %w", s.Seed, err)
	}
	r.Observe = nil
	return x.Scenario(), x.Finish(), nil
}

// Await runs until a goal is met, and reports whether it was by the deadline and with the run still going on.
// It asks after each observation, and whenever an operation ends.
func (r *Run) Await(deadline time.Duration, goal func() bool) bool {
	r.goal = goal
	inTime := true
	for inTime && !r.Over() && !goal() {
		inTime = !r.Advance(deadline)
	}
	r.goal = nil
	return inTime && !r.Over()
}

func (r *Run) observed(node *kernel.Instance, o *trace.Observation) {
	if r.Observe != nil {
		r.Observe(node.ID(), o)
	}
	r.stopAtGoal()
}

func (r *Run) stopAtGoal() {
	if r.goal != nil && r.goal() {
		r.Interrupt()
	}
}
