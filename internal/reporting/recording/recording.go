package recording

// This file makes a recording.

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Recording is a run with its events.
type Recording struct {
	Target   *scenario.Target
	Scenario *scenario.Scenario
	Result   *scenario.Result
	Wording  *wording.Wording

	// Events has all those of the steps from FirstStep to LastStep. That is the whole run unless it is longer
	// than [Window]; then a few earlier events are kept too: faults, leaders, crashes, and what the violation names.
	Events              Events
	FirstStep, LastStep int

	// Settled has the instances that are up and between two handlers after the last event.
	Settled map[string]bool
	// Panicked names the instance whose panic ended the run, if one did.
	Panicked string
}

// Record runs a scenario twice: once to learn where it fails, and once to keep the events up to there.
func Record(t *scenario.Target, s *scenario.Scenario) (*Recording, error) {
	result, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil {
		return nil, err
	}
	r := &Recording{Target: t, Scenario: s, Result: result, Wording: wording.New(t)}
	if err := r.placeWindow(); err != nil {
		return nil, err
	}
	if err := r.collectEvents(); err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Recording) collectEvents() error {
	var x *scenario.Execution
	inWindow := 0
	collect := func(e *trace.Event) {
		switch {
		case e.Step > r.LastStep:
			x.Interrupt()
		case e.Step >= r.FirstStep:
			r.Events = append(r.Events, Event{*e})
			inWindow++
		case r.isLandmark(e):
			r.Events = append(r.Events, Event{*e})
		}
		if inWindow > maxWindowEvents {
			r.Narrow()
			inWindow -= inWindow / narrowingShare
		}
	}
	x, err := inspect.Start(r.Target, r.Scenario, inspect.Hooks{States: true, Trace: collect})
	if err != nil {
		return err
	}
	x.Advance(sim.Forever)
	r.noteEnd(inspect.Kernel(x))
	inspect.CopyEvidence(r.Result, x.Abandon())
	return nil
}

// noteEnd keeps what no event tells: who has panicked, and whose last handler has had all its effects.
func (r *Recording) noteEnd(world *kernel.Sim) {
	if world.Steps() > r.LastStep { // The world has moved on from the last event that is kept.
		return
	}
	failure := world.Failure()
	if failure != nil && failure.Node != nil {
		r.Panicked = failure.Node.Name()
	}
	r.Settled = map[string]bool{}
	for _, env := range world.Envs() {
		r.Settled[env.Name()] = env.Settled() && env.Name() != r.Panicked
	}
}

// Instances names every instance of a node, in order, and then every client that does anything.
func (r *Recording) Instances() (names []string) {
	s := r.Scenario
	twins := plan.Twins(s.Faults, s.Byzantine.Named())
	for id := range sim.FirstNodes(s.Nodes + s.Spares).All() {
		if twins.Has(id) {
			names = append(names, id.String()+"a", id.String()+"b")
		} else {
			names = append(names, id.String())
		}
	}
	active := map[sim.ID]bool{}
	for _, call := range r.Result.History {
		active[call.Client] = true
	}
	for _, id := range slices.Sorted(maps.Keys(active)) {
		names = append(names, id.String())
	}
	return names
}
