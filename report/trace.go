package report

// This file writes a run's trace: one line for each event, as text or as JSON.

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// TraceOptions choose the events of a trace and their form. The zero value is every event, as aligned text.
type TraceOptions struct {
	JSON bool // one object on each line
	// Nodes keeps what these nodes and clients do, and the faults that involve them or everyone.
	Nodes []sim.ID
	// From and Until keep the events between two times, both included. A zero Until is the end.
	From, Until time.Duration
}

// concernsEveryone is true of the start of the calm phase, of faults that name no node, and of those that divide the cluster.
func concernsEveryone(t *scenario.Target, e *trace.Event) bool {
	if e.Node == "" && len(e.Involved) == 0 {
		return true
	}
	isOfFault := e.Kind == trace.FaultEvent || e.Kind == trace.HealEvent
	return isOfFault && t.Kind(e.Type).Needs&faults.KeySide != 0
}

func (o *TraceOptions) keeps(t *scenario.Target, e *trace.Event) bool {
	if e.At < o.From || o.Until != 0 && e.At > o.Until {
		return false
	}
	if len(o.Nodes) == 0 || concernsEveryone(t, e) {
		return true
	}
	isChosen := func(instance string) bool { return slices.Contains(o.Nodes, trace.IdentityOf(instance)) }
	return isChosen(e.Node) || slices.ContainsFunc(e.Involved, isChosen)
}

// Trace runs a scenario and writes its events as they happen, with one Write for each.
// In text, the columns are step, time, node, kind and what happened.
func Trace(out io.Writer, t *scenario.Target, s *scenario.Scenario, options TraceOptions) error {
	words := wording.New(t)
	var line []byte
	var writeErr error
	write := func(e *trace.Event) {
		if writeErr != nil || !options.keeps(t, e) {
			return
		}
		if options.JSON {
			line = jsonLine(e, words.Event(e))
		} else {
			line = appendTextLine(line[:0], e, words.Event(e))
		}
		_, writeErr = out.Write(line)
	}
	if _, err := inspect.Run(t, s, inspect.Hooks{States: true, Trace: write}); err != nil {
		return err
	}
	return writeErr
}

var kindNames = [...]string{
	trace.SentEvent:     "send",
	trace.ReceivedEvent: "receive",
	trace.MissedEvent:   "miss",
	trace.TimerEvent:    "timer",
	trace.CallEvent:     "call",
	trace.ObservedEvent: "observe",
	trace.LogEvent:      "log",
	trace.StateEvent:    "state",
	trace.FaultEvent:    "fault",
	trace.HealEvent:     "heal",
	trace.InvokeEvent:   "invoke",
	trace.ReturnEvent:   "return",
	trace.FailEvent:     "fail",
	trace.AbandonEvent:  "abandon",
	trace.CalmEvent:     "calm",
}

func appendTextLine(line []byte, e *trace.Event, words string) []byte {
	seconds, micros := e.At/time.Second, e.At%time.Second/time.Microsecond
	return fmt.Appendf(line, "%7d %4d.%06ds  %-4s %-8s %s\n", e.Step, seconds, micros, e.Node, kindNames[e.Kind], text.Printable(words))
}

// A jsonEvent is an event as docs/reports.md describes it.
type jsonEvent struct {
	ID       int               `json:"id"`
	Cause    int               `json:"cause,omitempty"`
	Step     int               `json:"step"`
	At       time.Duration     `json:"at_ns"`
	Kind     string            `json:"kind"`
	Node     string            `json:"node,omitempty"`
	Peer     string            `json:"peer,omitempty"`
	Involved []string          `json:"involved,omitempty"`
	Type     string            `json:"type,omitempty"`
	Nth      int               `json:"nth,omitempty"`
	Fate     []string          `json:"fate,omitempty"`
	Text     string            `json:"text"`
	State    map[string]string `json:"state,omitempty"`
}

func jsonLine(e *trace.Event, words string) []byte {
	event := jsonEvent{
		ID:       e.ID,
		Cause:    e.Cause,
		Step:     e.Step,
		At:       e.At,
		Kind:     kindNames[e.Kind],
		Node:     e.Node,
		Peer:     e.Peer,
		Involved: e.Involved,
		Type:     e.Type,
		Nth:      e.Nth,
		Fate:     wording.Fates(e.Fate),
		Text:     words,
	}
	if e.Kind == trace.ObservedEvent && e.Observation.Kind != trace.Marks { // A mark's type is its own name.
		event.Type = e.Observation.Kind.String()
	}
	if e.Kind == trace.StateEvent {
		event.State = make(map[string]string, len(e.State))
		for _, f := range e.State {
			event.State[f.Name] = f.Value
		}
	}
	line, _ := json.Marshal(&event) // Plain data cannot fail to encode.
	return append(text.PrintableJSON(line), '\n')
}
