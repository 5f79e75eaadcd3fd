package report

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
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
	Events              []sim.Event
	FirstStep, LastStep int
}

// Record runs a scenario and keeps its events.
func Record(t *scenario.Target, s *scenario.Scenario) (*Recording, error) {
	first, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil {
		return nil, err
	}
	r := &Recording{Wording: newWording(t), Target: t, Scenario: s, Result: first, LastStep: first.Events}
	if first.Events > Window {
		if r.LastStep, err = r.endOfWindow(); err != nil {
			return nil, err
		}
		r.FirstStep = r.LastStep - Window + 1
	}
	whole := 0 // events in the window
	var x *scenario.Execution
	x, err = scenario.Start(t, s, scenario.Probes{States: true, Trace: func(e *sim.Event) {
		if e.Step > r.LastStep {
			x.Interrupt()
			return
		}
		if e.Step < r.FirstStep && !r.isLandmark(e) {
			return
		}
		if r.Events = append(r.Events, *e); e.Step >= r.FirstStep {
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
	traced := x.Abandon()
	r.Result.Firings, r.Result.Incidents = traced.Firings, traced.Incidents
	return r, nil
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
	start := slices.IndexFunc(r.Events, func(e sim.Event) bool { return e.Step >= r.FirstStep })
	if start < 0 {
		return false
	}
	oldest := r.Events[start+(had-start)/3]
	r.FirstStep = oldest.Step
	r.Events = slices.DeleteFunc(r.Events, func(e sim.Event) bool { return e.ID < oldest.ID && !r.isLandmark(&e) })
	return len(r.Events) < had
}

func (r *Recording) isLandmark(e *sim.Event) bool {
	v := r.Result.Violation
	switch e.Kind {
	case sim.FaultEvent, sim.HealEvent, sim.CalmEvent:
		return true
	case sim.InvokeEvent, sim.ReturnEvent, sim.AbandonEvent:
		return v != nil && slices.Contains(v.Operations, e.Nth)
	case sim.ObservedEvent:
		switch e.Observation.Kind {
		case sim.Enters, sim.Leads, sim.StopsLeading, sim.Crashes, sim.Restarts:
			return true
		}
		return v != nil && slices.Contains(v.Steps, e.Step)
	}
	return false
}

// Place returns where in Events the event with an ID is, if it is there.
func (r *Recording) Place(id int) (int, bool) {
	if len(r.Events) > 0 {
		if guess := len(r.Events) - 1 - (r.Events[len(r.Events)-1].ID - id); guess >= 0 && guess < len(r.Events) && r.Events[guess].ID == id {
			return guess, true
		}
	}
	return slices.BinarySearchFunc(r.Events, id, func(e sim.Event, id int) int { return cmp.Compare(e.ID, id) })
}

// cause returns the event that led to one, or nil.
func (r *Recording) cause(e *sim.Event) *sim.Event {
	if place, ok := r.Place(e.Cause); ok {
		return &r.Events[place]
	}
	return nil
}

// origin returns the sending of the message on which an event happened, or nil.
func (r *Recording) origin(e *sim.Event) *sim.Event {
	if received := r.cause(e); received != nil && received.Kind == sim.ReceivedEvent {
		return r.cause(received)
	}
	return nil
}

// epochAt returns the epoch in which a node is as it makes an event, if it has reported one.
func (r *Recording) epochAt(e *sim.Event) (epoch uint64, known bool) {
	if entered := latest(r.before(e), func(p *sim.Event) bool { return p.Node == e.Node && observes(p, sim.Enters, sim.Leads) }); entered != nil {
		return entered.Observation.Args[0], true
	}
	return 0, false
}

// Lanes names every instance of a node, in order, and then every client that does anything.
func (r *Recording) Lanes() (names []string) {
	s := r.Scenario
	twins := faults.Twins(s.Faults, s.Byzantine.Named())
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
func (r *Recording) after(e *sim.Event) []sim.Event {
	place, _ := r.Place(e.ID)
	return r.Events[place+1:]
}

// before returns the events that precede one.
func (r *Recording) before(e *sim.Event) []sim.Event {
	place, _ := r.Place(e.ID)
	return r.Events[:place]
}

func isInput(e *sim.Event) bool {
	return e.Kind == sim.ReceivedEvent || e.Kind == sim.TimerEvent || e.Kind == sim.CallEvent
}

func observes(e *sim.Event, kinds ...sim.Kind) bool {
	return e.Kind == sim.ObservedEvent && slices.Contains(kinds, e.Observation.Kind)
}

// stateAfter returns a node's state at the end of the handler in which it made an event, or failing that, before it.
func (r *Recording) stateAfter(e *sim.Event) []sim.Field {
	later := r.after(e)
	for i := range later {
		if next := &later[i]; next.Node == e.Node {
			if next.Kind == sim.StateEvent {
				return next.State
			}
			if isInput(next) || observes(next, sim.Crashes) {
				break
			}
		}
	}
	return r.stateBefore(e)
}

// stateBefore returns the last state that a node described before an event of its own.
func (r *Recording) stateBefore(e *sim.Event) []sim.Field {
	if last := latest(r.before(e), func(p *sim.Event) bool { return p.Kind == sim.StateEvent && p.Node == e.Node }); last != nil {
		return last.State
	}
	return nil
}

// latest returns the last of some events that matches, or nil.
func latest(events []sim.Event, matches func(*sim.Event) bool) *sim.Event {
	for i := len(events) - 1; i >= 0; i-- {
		if matches(&events[i]) {
			return &events[i]
		}
	}
	return nil
}
