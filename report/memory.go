package report

import (
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// What a node has in its memory at an event. A crash empties that, so nothing here looks back past one. A node describes
// its state only once a handler has had all its effects: of a handler that is cut short, the outcome is not known.

// recall returns the latest event of a node among some that matches, or nil if the node has crashed since.
func recall(events []trace.Event, node string, matches func(*trace.Event) bool) *trace.Event {
	found := latest(events, func(e *trace.Event) bool { return e.Node == node && (matches(e) || observes(e, trace.Crashes)) })
	if found == nil || observes(found, trace.Crashes) {
		return nil
	}
	return found
}

func isState(e *trace.Event) bool { return e.Kind == trace.StateEvent }

// epochAt returns the epoch in which a node is as it makes an event, if it has reported one since it started.
func (r *Recording) epochAt(e *trace.Event) (epoch uint64, known bool) {
	entered := recall(r.before(e), e.Node, func(p *trace.Event) bool { return observes(p, trace.Enters, trace.Leads) })
	if entered == nil {
		return 0, false
	}
	return entered.Observation.Args[0], true
}

// stateBefore returns the state in which a node began the handler that made an event, or nil if that is not known.
func (r *Recording) stateBefore(e *trace.Event) []sim.Field {
	described := recall(r.before(e), e.Node, isState)
	if described == nil {
		return nil
	}
	return described.State
}

// stateAfter returns the state in which a node finished the handler that made an event, or nil if that is not known.
func (r *Recording) stateAfter(e *trace.Event) []sim.Field {
	if e.Step < r.FirstStep {
		return nil
	}
	finished := r.settled[e.Node]
	later := r.after(e)
	for i := range later {
		next := &later[i]
		if next.Node != e.Node {
			continue
		}
		if isState(next) {
			return next.State
		}
		if isInput(next) || observes(next, trace.Crashes) {
			finished = !next.Midway
			break
		}
	}
	if !finished {
		return nil
	}
	return r.stateBefore(e) // A state is traced only when it changes.
}

// lastCrash returns the latest crash of a node among some events, or nil.
func lastCrash(events []trace.Event, node string) *trace.Event {
	return latest(events, func(e *trace.Event) bool { return e.Node == node && observes(e, trace.Crashes) })
}
