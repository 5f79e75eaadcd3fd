package report

import "github.com/quorumsim/quorumsim/sim"

// What a node has in its memory at an event. A crash empties that, so nothing here looks back past one. A node describes
// its state only once a handler has had all its effects: of a handler that is cut short, the outcome is not known.

// recall returns the latest event of a node among some that matches, or nil if the node has crashed since.
func recall(events []sim.Event, node string, matches func(*sim.Event) bool) *sim.Event {
	found := latest(events, func(e *sim.Event) bool { return e.Node == node && (matches(e) || observes(e, sim.Crashes)) })
	if found == nil || observes(found, sim.Crashes) {
		return nil
	}
	return found
}

func isState(e *sim.Event) bool { return e.Kind == sim.StateEvent }

// epochAt returns the epoch in which a node is as it makes an event, if it has reported one since it started.
func (r *Recording) epochAt(e *sim.Event) (epoch uint64, known bool) {
	entered := recall(r.before(e), e.Node, func(p *sim.Event) bool { return observes(p, sim.Enters, sim.Leads) })
	if entered == nil {
		return 0, false
	}
	return entered.Observation.Args[0], true
}

// stateBefore returns the state in which a node began the handler that made an event, or nil if that is not known.
func (r *Recording) stateBefore(e *sim.Event) []sim.Field {
	described := recall(r.before(e), e.Node, isState)
	if described == nil {
		return nil
	}
	return described.State
}

// stateAfter returns the state in which a node finished the handler that made an event, or nil if that is not known.
func (r *Recording) stateAfter(e *sim.Event) []sim.Field {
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
		if isInput(next) || observes(next, sim.Crashes) {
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
func lastCrash(events []sim.Event, node string) *sim.Event {
	return latest(events, func(e *sim.Event) bool { return e.Node == node && observes(e, sim.Crashes) })
}
