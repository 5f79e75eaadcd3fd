package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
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

func (o *TraceOptions) keeps(e *trace.Event) bool {
	if e.At < o.From || o.Until != 0 && e.At > o.Until {
		return false
	}
	chosen := func(instance string) bool { return slices.Contains(o.Nodes, trace.IdentityOf(instance)) }
	return len(o.Nodes) == 0 || e.Node == "" && len(e.Involved) == 0 || chosen(e.Node) || slices.ContainsFunc(e.Involved, chosen)
}

var kindNames = [...]string{
	trace.SentEvent: "send", trace.ReceivedEvent: "receive", trace.MissedEvent: "miss", trace.TimerEvent: "timer",
	trace.CallEvent: "call", trace.ObservedEvent: "observe", trace.LogEvent: "log", trace.StateEvent: "state",
	trace.FaultEvent: "fault", trace.HealEvent: "heal", trace.InvokeEvent: "invoke", trace.ReturnEvent: "return",
	trace.FailEvent: "fail", trace.AbandonEvent: "abandon", trace.CalmEvent: "calm",
}

// A traceLine is an event as JSON.
type traceLine struct {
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

func (w *Wording) traceLine(e *trace.Event) *traceLine {
	line := &traceLine{
		ID: e.ID, Cause: e.Cause, Step: e.Step, At: e.At, Kind: kindNames[e.Kind], Node: e.Node, Peer: e.Peer, Involved: e.Involved,
		Type: e.Type, Nth: e.Nth, Fate: fates(e.Fate), Text: w.Event(e),
	}
	if e.Kind == trace.ObservedEvent && e.Observation.Kind != trace.Marks {
		line.Type = e.Observation.Kind.String()
	}
	if e.Kind == trace.StateEvent {
		line.State = make(map[string]string, len(e.State))
		for _, f := range e.State {
			line.State[f.Name] = f.Value
		}
	}
	return line
}

// Trace runs a scenario and writes its events as they happen, with one Write for each.
// In text, the columns are step, time, node, kind and what happened.
func Trace(out io.Writer, t *scenario.Target, s *scenario.Scenario, options TraceOptions) error {
	var (
		words  = NewWording(t)
		line   []byte
		failed error
	)
	_, err := inspect.Run(t, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) {
		if failed != nil || !options.keeps(e) {
			return
		}
		if options.JSON {
			line, _ = json.Marshal(words.traceLine(e)) // It is plain data.
			line = append(text.PrintableJSON(line), '\n')
		} else {
			line = fmt.Appendf(line[:0], "%7d %4d.%06ds  %-4s %-8s %s\n",
				e.Step, e.At/time.Second, e.At%time.Second/time.Microsecond, e.Node, kindNames[e.Kind], text.Printable(words.Event(e)))
		}
		_, failed = out.Write(line)
	}})
	if err != nil {
		return err
	}
	return failed
}
