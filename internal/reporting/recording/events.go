package recording

// This file finds events: by ID, by a condition, and as the cause of another.

import (
	"cmp"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// An Event is an event of the trace that a recording has kept.
type Event struct{ trace.Event }

// Observes reports whether an event is an observation of any of these kinds.
func (e *Event) Observes(kinds ...trace.Kind) bool {
	return e.Kind == trace.ObservedEvent && slices.Contains(kinds, e.Observation.Kind)
}

// IsInput reports whether an event hands its node a message, a timer or a callback.
func (e *Event) IsInput() bool {
	return e.Kind == trace.ReceivedEvent || e.Kind == trace.TimerEvent || e.Kind == trace.CallEvent
}

// BeginsHandler reports whether an event makes its node's code run.
func (e *Event) BeginsHandler() bool { return e.IsInput() || e.Observes(trace.Restarts) }

// IsResponse reports whether an event ends an operation with a definite outcome: a result, or a failure.
func (e *Event) IsResponse() bool { return e.Kind == trace.ReturnEvent || e.Kind == trace.FailEvent }

// Events are in the order in which they happened.
type Events []Event

// All yields each event.
func (events Events) All(yield func(*Event) bool) {
	for i := range events {
		if !yield(&events[i]) {
			return
		}
	}
}

// Backward yields each event, the latest first.
func (events Events) Backward(yield func(*Event) bool) {
	for i := len(events) - 1; i >= 0; i-- {
		if !yield(&events[i]) {
			return
		}
	}
}

// Earliest returns the first event that matches, or nil.
func (events Events) Earliest(matches func(*Event) bool) *Event {
	for e := range events.All {
		if matches(e) {
			return e
		}
	}
	return nil
}

// Latest returns the last event that matches, or nil.
func (events Events) Latest(matches func(*Event) bool) *Event {
	for e := range events.Backward {
		if matches(e) {
			return e
		}
	}
	return nil
}

// Last returns the last event. There must be one.
func (events Events) Last() *Event { return &events[len(events)-1] }

// Place returns where in Events the event with an ID is, if it is there.
func (r *Recording) Place(id int) (int, bool) {
	if len(r.Events) == 0 {
		return 0, false
	}
	// The window has no gaps, so within it the place follows from the distance to the end.
	guess := len(r.Events) - 1 - (r.Events.Last().ID - id)
	if guess >= 0 && guess < len(r.Events) && r.Events[guess].ID == id {
		return guess, true
	}
	return slices.BinarySearchFunc(r.Events, id, func(e Event, id int) int { return cmp.Compare(e.ID, id) })
}

// Before returns the events that precede one.
func (r *Recording) Before(e *Event) Events {
	place, _ := r.Place(e.ID)
	return r.Events[:place]
}

// After returns the events that follow one.
func (r *Recording) After(e *Event) Events {
	place, _ := r.Place(e.ID)
	return r.Events[place+1:]
}

// Cause returns the event that led to one, or nil. That of a message's arrival is its sending.
func (r *Recording) Cause(e *Event) *Event {
	place, kept := r.Place(e.Cause)
	if !kept {
		return nil
	}
	return &r.Events[place]
}

// TriggerReceived returns the arrival of the message that a node was handling when it made an event, or nil.
func (r *Recording) TriggerReceived(e *Event) *Event {
	received := r.Cause(e)
	if received == nil || received.Kind != trace.ReceivedEvent || received.Node != e.Node {
		return nil
	}
	return received
}

// TriggerSent returns the sending of that same message, or nil.
func (r *Recording) TriggerSent(e *Event) *Event {
	received := r.TriggerReceived(e)
	if received == nil {
		return nil
	}
	return r.Cause(received)
}
