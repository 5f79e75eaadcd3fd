package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	// Window is the most steps of a run that a recording holds whole.
	Window = 120_000
	// windowEvents bounds the window too, for nodes that send or log a lot in each step.
	windowEvents = 8 * Window
)

// A Recording is a run with its events.
type Recording struct {
	*Wording
	Target   *scenario.Target
	Scenario *scenario.Scenario
	Result   *scenario.Result
	// Events are in order. A run that is longer than [Window] has all those from FirstStep to LastStep, which lie
	// around its failure; of the earlier ones it has faults, leaders, operations and what the violation names.
	Events              []trace.Event
	FirstStep, LastStep int

	settled  map[string]bool // the instances that are up and between two handlers after the last event
	panicked string          // the instance that ended the run so, if one did
}

// Record runs a scenario and keeps its events.
func Record(t *scenario.Target, s *scenario.Scenario) (*Recording, error) {
	first, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil {
		return nil, err
	}
	r := &Recording{Wording: NewWording(t), Target: t, Scenario: s, Result: first, LastStep: first.Events}
	if first.Events > Window {
		r.LastStep, err = r.endOfWindow()
		if err != nil {
			return nil, err
		}
		r.FirstStep = r.LastStep - Window + 1
	}
	whole := 0 // events in the window
	var x *scenario.Execution
	x, err = inspect.Start(t, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) {
		if e.Step > r.LastStep {
			x.Interrupt()
			return
		}
		if e.Step < r.FirstStep && !r.isLandmark(e) {
			return
		}
		r.Events = append(r.Events, *e)
		if e.Step >= r.FirstStep {
			whole++
		}
		if whole > windowEvents {
			r.Narrow()
			whole -= whole / 3
		}
	}})
	if err != nil {
		return nil, err
	}
	x.Advance(sim.Forever)
	r.noteEnd(inspect.Kernel(x))
	traced := x.Abandon()
	inspect.CopyEvidence(r.Result, traced)
	return r, nil
}

// noteEnd keeps what no event tells: whose last handler has had all its effects.
func (r *Recording) noteEnd(world *kernel.Sim) {
	if world.Steps() > r.LastStep { // The world has moved on from the last event that is kept.
		return
	}
	failure := world.Failure()
	if failure != nil && failure.Node != nil {
		r.panicked = failure.Node.Name()
	}
	r.settled = map[string]bool{}
	for _, env := range world.Envs() {
		r.settled[env.Name()] = env.Settled() && env.Name() != r.panicked
	}
}

// endOfWindow returns the last step worth keeping of a long run. A run stops at a violation,
// except that its history is judged afterwards.
func (r *Recording) endOfWindow() (int, error) {
	v := r.Result.Violation
	if v == nil {
		return Window, nil
	}
	var end time.Duration
	for _, place := range v.Operations {
		end = max(end, r.Result.History[place].End)
	}
	if end == 0 || len(v.Steps) > 0 {
		return r.Result.Events, nil
	}
	x, err := scenario.Start(r.Target, r.Scenario, scenario.Probes{})
	if err != nil {
		return 0, err
	}
	x.Advance(end)
	return min(max(x.Abandon().Events+Window/100, Window), r.Result.Events), nil
}

// Narrow gives up the older third of the window. It reports false if that changes nothing.
func (r *Recording) Narrow() bool {
	had := len(r.Events)
	start := slices.IndexFunc(r.Events, func(e trace.Event) bool { return e.Step >= r.FirstStep })
	if start < 0 {
		return false
	}
	oldest := r.Events[start+(had-start)/3]
	// Whole steps go, unless the first one alone has flooded the window.
	flooded := oldest.Step == r.Events[start].Step
	r.FirstStep = oldest.Step
	r.Events = slices.DeleteFunc(r.Events, func(e trace.Event) bool {
		return (e.Step < oldest.Step || flooded && e.ID < oldest.ID) && !r.isLandmark(&e)
	})
	return len(r.Events) < had
}

func (r *Recording) isLandmark(e *trace.Event) bool {
	v := r.Result.Violation
	switch e.Kind {
	case trace.FaultEvent, trace.HealEvent, trace.CalmEvent:
		return true
	case trace.InvokeEvent, trace.ReturnEvent, trace.FailEvent, trace.AbandonEvent:
		return v != nil && slices.Contains(v.Operations, e.Nth)
	case trace.ObservedEvent:
		switch e.Observation.Kind {
		case trace.Enters, trace.Leads, trace.StopsLeading, trace.Crashes, trace.Restarts:
			return true
		}
		return v != nil && slices.Contains(v.Steps, e.Step)
	}
	return false
}

// Place returns where in Events the event with an ID is, if it is there.
func (r *Recording) Place(id int) (int, bool) {
	if len(r.Events) > 0 {
		last := len(r.Events) - 1
		guess := last - (r.Events[last].ID - id) // The window has no gaps.
		if guess >= 0 && guess < len(r.Events) && r.Events[guess].ID == id {
			return guess, true
		}
	}
	return slices.BinarySearchFunc(r.Events, id, func(e trace.Event, id int) int { return cmp.Compare(e.ID, id) })
}

// cause returns the event that led to one, or nil.
func (r *Recording) cause(e *trace.Event) *trace.Event {
	if place, ok := r.Place(e.Cause); ok {
		return &r.Events[place]
	}
	return nil
}

// input returns the arrival of the message on which a node made an event, or nil.
func (r *Recording) input(e *trace.Event) *trace.Event {
	received := r.cause(e)
	if received == nil || received.Kind != trace.ReceivedEvent || received.Node != e.Node {
		return nil
	}
	return received
}

// origin returns the sending of the message on which a node made an event, or nil.
func (r *Recording) origin(e *trace.Event) *trace.Event {
	received := r.input(e)
	if received == nil {
		return nil
	}
	return r.cause(received)
}

// Lanes names every instance of a node, in order, and then every client that does anything.
func (r *Recording) Lanes() (names []string) {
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

// after returns the events that follow one.
func (r *Recording) after(e *trace.Event) []trace.Event {
	place, _ := r.Place(e.ID)
	return r.Events[place+1:]
}

// before returns the events that precede one.
func (r *Recording) before(e *trace.Event) []trace.Event {
	place, _ := r.Place(e.ID)
	return r.Events[:place]
}

func isInput(e *trace.Event) bool {
	return e.Kind == trace.ReceivedEvent || e.Kind == trace.TimerEvent || e.Kind == trace.CallEvent
}

func beginsHandler(e *trace.Event) bool { return isInput(e) || observes(e, trace.Restarts) }

func observes(e *trace.Event, kinds ...trace.Kind) bool {
	return e.Kind == trace.ObservedEvent && slices.Contains(kinds, e.Observation.Kind)
}

// earliest returns the first of some events that matches, or nil.
func earliest(events []trace.Event, matches func(*trace.Event) bool) *trace.Event {
	for i := range events {
		if matches(&events[i]) {
			return &events[i]
		}
	}
	return nil
}

// latest returns the last of some events that matches, or nil.
func latest(events []trace.Event, matches func(*trace.Event) bool) *trace.Event {
	for i := len(events) - 1; i >= 0; i-- {
		if matches(&events[i]) {
			return &events[i]
		}
	}
	return nil
}
