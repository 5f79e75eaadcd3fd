package kernel

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Tracing reports whether anyone reads events, and so whether text is worth making.
func (s *Sim) Tracing() bool { return s.config.Trace != nil }

// Tracing reports whether anyone reads what the node logs.
func (e *Instance) Tracing() bool { return e.sim.Tracing() }

// Record adds an event to the trace, as the cause of what follows, and returns its ID. The node may be nil.
func (s *Sim) Record(e *Instance, event trace.Event) int {
	s.cause = s.emit(e, &event)
	return event.ID
}

// Note adds an event to the trace and leaves the present cause alone.
func (s *Sim) Note(e *Instance, event trace.Event) int { return int(s.emit(e, &event)) }

// SetCause makes an event the cause of what follows, and returns the one that was.
func (s *Sim) SetCause(id int) (was int) {
	was, s.cause = int(s.cause), int32(id)
	return was
}

func (s *Sim) emit(e *Instance, event *trace.Event) int32 {
	s.traced++
	event.ID, event.Step, event.At = int(s.traced), s.steps, s.now
	if event.Cause == 0 {
		event.Cause = int(s.cause)
	}
	if e != nil {
		event.Node = e.Name()
	}
	s.config.Trace(event)
	return s.traced
}

func (s *Sim) traceSend(p *Packet, after time.Duration) int32 {
	return s.emit(p.From, &trace.Event{
		Kind: trace.SentEvent, Peer: p.To.Name(), Type: s.Text(p.Type), Nth: p.Nth, Fate: p.Fate, Takes: after,
		Text: s.Messages().Text(p.Body), Contents: s.Messages().ContentsOf(p.Body), Note: p.Note,
	})
}

func (e *Instance) traceArrival(kind trace.EventKind, in *input) int32 {
	s := e.sim
	return s.emit(e, &trace.Event{
		Kind: kind, Cause: int(in.cause), Peer: s.envs[in.from].Name(), Type: s.Text(in.typ), Text: s.Messages().Text(in.body),
	})
}

func (e *Instance) traceInput(in *input) {
	s := e.sim
	s.cause = in.cause
	switch in.kind {
	case messageInput:
		s.cause = e.traceArrival(trace.ReceivedEvent, in)
	case timerInput:
		s.Record(e, trace.Event{Kind: trace.TimerEvent, Nth: int(in.arg)})
	default:
		s.Record(e, trace.Event{Kind: trace.CallEvent})
	}
}

func (e *Instance) traceObservation(o *trace.Observation) {
	event := trace.Event{Kind: trace.ObservedEvent, Observation: *o, Type: e.sim.Text(o.Name)}
	event.Text, _ = o.Message.(string)
	if o.Kind == trace.Crashes {
		event.Cause, event.Midway = int(e.crashCause), e.midway
	}
	event.Erased = o.Kind == trace.Restarts && e.loss == LoseDisk
	e.sim.emit(e, &event)
}

func (e *Instance) traceState() {
	describer, describes := e.node.(sim.Describer)
	if !describes || !e.Tracing() {
		return
	}
	state := describer.Describe()
	if slices.Equal(state, e.lastState) {
		return
	}
	e.lastState = state
	event := trace.Event{Kind: trace.StateEvent, State: state}
	if annotator, annotates := e.node.(sim.Annotator); annotates {
		event.Annotations = annotator.Annotate()
	}
	e.sim.emit(e, &event)
}

// Log adds a line to the trace, in its turn among the node's effects.
func (e *Instance) Log(line string) {
	e.effect(func() { e.sim.emit(e, &trace.Event{Kind: trace.LogEvent, Text: line}) })
}
