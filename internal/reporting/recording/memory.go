package recording

import (
	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// This file says what a node has in memory at an event. A crash empties the memory, so nothing here looks back past one.
// A node describes its state only once a handler has had all its effects, so the outcome of one that is cut short is not known.

// LatestSinceCrash returns the latest event of a node that matches, or nil if the node has crashed since.
func (events Events) LatestSinceCrash(node string, matches func(*Event) bool) *Event {
	for e := range events.Backward {
		switch {
		case e.Node != node:
		case e.Observes(trace.Crashes):
			return nil
		case matches(e):
			return e
		}
	}
	return nil
}

// LatestCrash returns the latest crash of a node, or nil.
func (events Events) LatestCrash(node string) *Event {
	return events.Latest(func(e *Event) bool { return e.Node == node && e.Observes(trace.Crashes) })
}

// EpochAt returns the epoch in which a node is as it makes an event, if it has reported one since it started.
func (r *Recording) EpochAt(e *Event) (epoch uint64, known bool) {
	entered := r.Before(e).LatestSinceCrash(e.Node, func(p *Event) bool { return p.Observes(trace.Enters, trace.Leads) })
	if entered == nil {
		return 0, false
	}
	return entered.Observation.Args[0], true
}

// StateBefore returns the state in which a node began the handler that made an event, or nil if that is not known.
func (r *Recording) StateBefore(e *Event) State {
	described := r.Before(e).LatestSinceCrash(e.Node, func(p *Event) bool { return p.Kind == trace.StateEvent })
	if described == nil {
		return nil
	}
	return described.Described()
}

// StateAfter returns the state in which a node finished the handler that made an event, or nil if that is not known.
func (r *Recording) StateAfter(e *Event) State {
	if e.Step < r.FirstStep {
		return nil
	}
	next := r.After(e).Earliest(func(p *Event) bool {
		return p.Node == e.Node && (p.Kind == trace.StateEvent || p.IsInput() || p.Observes(trace.Crashes))
	})
	switch {
	case next == nil && !r.Settled[e.Node]: // The end of the run cut the handler short.
		return nil
	case next != nil && next.Midway: // A crash did.
		return nil
	case next != nil && next.Kind == trace.StateEvent:
		return next.Described()
	}
	return r.StateBefore(e) // A state is traced only when it changes.
}
