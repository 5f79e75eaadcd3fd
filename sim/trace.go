package sim

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// An EventKind says which fields of an [Event] are set.
type EventKind uint8

// The kinds of event.
const (
	SentEvent     EventKind = iota + 1 // Peer, Type, Nth, Fate, Takes, Text, and Note if altered
	ReceivedEvent                      // Peer, Type, Text as it is on arrival; Cause is the SentEvent
	MissedEvent                        // like ReceivedEvent, but the node was down
	TimerEvent                         // Nth is the timer's id
	CallEvent                          // a handler for After, Call or StartSync
	ObservedEvent                      // Observation; Type is a mark's name. A crash has Midway, and its fault as Cause
	LogEvent                           // Text
	StateEvent                         // State
	FaultEvent                         // a fault begins: Nth is its place in the plan, Type its kind, Text, Involved
	HealEvent                          // it ends: as FaultEvent, with that as Cause
	InvokeEvent                        // a client begins an operation: Nth is its place in the history, Text
	ReturnEvent                        // it returns: as InvokeEvent
	AbandonEvent                       // the client gives up on it: as InvokeEvent
	CalmEvent                          // the calm phase begins
)

// An Event is one line of a trace.
type Event struct {
	ID    int // from 1
	Cause int // the ID of the event that led to this one, or 0
	Step  int // of the kernel; several events share one
	At    time.Duration
	Kind  EventKind

	Node, Peer  string // instances, such as "n2a"
	Involved    []string
	Type        string
	Nth         int
	Fate        Fate
	Takes       time.Duration
	Text, Note  string
	Observation Observation
	State       []Field
	Midway      bool // the crash cut a handler short, so the node had moved on from the state that it last described
}

// A Field is one named part of a node's state.
type Field struct{ Name, Value string }

// A Describer is a node that can show its state to a person. Describe is called only for reports.
// Two names have a meaning: the page labels lanes with the field "role", and stories quote the field "log".
type Describer interface{ Describe() []Field }

// Tracing reports whether anyone reads events, and so whether text is worth making.
func (s *Sim) Tracing() bool { return s.config.Trace != nil }

// Tracing reports whether anyone reads what the node logs.
func (e *Env) Tracing() bool { return e.sim.Tracing() }

// Record adds an event to the trace, as the cause of what follows, and returns its ID. The node may be nil.
func (s *Sim) Record(e *Env, event Event) int {
	s.cause = s.emit(e, &event)
	return event.ID
}

// Note adds an event to the trace and leaves the present cause alone.
func (s *Sim) Note(e *Env, event Event) int { return int(s.emit(e, &event)) }

// SetCause makes an event the cause of what follows, and returns the one that was.
func (s *Sim) SetCause(id int) (was int) {
	was, s.cause = int(s.cause), int32(id)
	return was
}

func (s *Sim) emit(e *Env, event *Event) int32 {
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
	return s.emit(p.From, &Event{
		Kind: SentEvent, Peer: p.To.Name(), Type: s.Text(p.Type), Nth: p.Nth, Fate: p.Fate, Takes: after,
		Text: s.config.Messages.Text(p.Body), Note: p.Note,
	})
}

func (e *Env) traceArrival(kind EventKind, in *input) int32 {
	s := e.sim
	return s.emit(e, &Event{
		Kind: kind, Cause: int(in.cause), Peer: s.envs[in.from].Name(), Type: s.Text(in.typ), Text: s.config.Messages.Text(in.body),
	})
}

func (e *Env) traceInput(in *input) {
	s := e.sim
	s.cause = in.cause
	switch in.kind {
	case messageInput:
		s.cause = e.traceArrival(ReceivedEvent, in)
	case timerInput:
		s.Record(e, Event{Kind: TimerEvent, Nth: int(in.arg)})
	default:
		s.Record(e, Event{Kind: CallEvent})
	}
}

func (e *Env) traceObservation(o *Observation) {
	event := Event{Kind: ObservedEvent, Observation: *o, Type: e.sim.Text(o.Name)}
	if o.Kind == Crashes {
		event.Cause, event.Midway = int(e.crashCause), e.midway
	}
	e.sim.emit(e, &event)
}

func (e *Env) traceState() {
	if node, ok := e.node.(Describer); ok && e.Tracing() {
		if state := node.Describe(); !slices.Equal(state, e.lastState) {
			e.lastState = state
			e.sim.emit(e, &Event{Kind: StateEvent, State: state})
		}
	}
}

// Logf adds a line to the trace, if there is one.
func (e *Env) Logf(format string, args ...any) {
	if e.Tracing() {
		line := strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")
		e.effect(func() { e.sim.emit(e, &Event{Kind: LogEvent, Text: line}) })
	}
}

// Logger returns a logger whose lines land in the trace, with this node and the virtual time.
// Without a trace it discards them unformatted.
func (e *Env) Logger() *slog.Logger {
	if !e.Tracing() {
		return discard
	}
	return slog.New(slog.NewTextHandler(logWriter{e}, &slog.HandlerOptions{
		Level: slog.LevelDebug,
		ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr {
			if len(groups) == 0 && a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

var discard = slog.New(slog.DiscardHandler)

type logWriter struct{ env *Env }

func (w logWriter) Write(line []byte) (int, error) {
	w.env.Logf("%s", line)
	return len(line), nil
}
