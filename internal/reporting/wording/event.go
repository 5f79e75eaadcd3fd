package wording

// This file words every kind of event, as a line of the trace has it.

import (
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Event says what happened, in words that follow the node's name if the event has a node.
func (w *Wording) Event(e *trace.Event) string {
	switch e.Kind {
	case trace.SentEvent:
		words := "sends " + e.Type + " to " + e.Peer + ": " + e.Text
		if e.Fate != 0 {
			words += " [" + strings.Join(Fates(e.Fate), ", ") + Prefixed(": ", e.Note) + "]"
		}
		return words
	case trace.ReceivedEvent:
		return "receives " + e.Type + " from " + e.Peer + ": " + e.Text
	case trace.MissedEvent:
		return "is down, and misses " + e.Type + " from " + e.Peer + ": " + e.Text
	case trace.TimerEvent:
		return "timer " + strconv.Itoa(e.Nth) + " fires"
	case trace.CallEvent:
		return "runs a callback"
	case trace.ObservedEvent:
		return w.Observation(e)
	case trace.StateEvent:
		return State(e.State)
	case trace.HealEvent:
		return "no longer: " + e.Text
	case trace.InvokeEvent:
		return "begins " + e.Text
	case trace.ReturnEvent:
		return "completes " + e.Text
	case trace.FailEvent:
		return "fails to " + e.Text
	case trace.AbandonEvent:
		return "gives up on " + e.Text
	case trace.CalmEvent:
		return "the calm phase begins"
	}
	return e.Text
}

// State words a node's state: "role follower; term 1".
func State(fields []sim.Field) string {
	words := make([]string, len(fields))
	for i, f := range fields {
		words[i] = f.Name + " " + f.Value
	}
	return strings.Join(words, "; ")
}

// Request names a client's request: "c1#2".
func Request(client sim.ID, seq uint64) string {
	return client.String() + "#" + strconv.FormatUint(seq, 10)
}

// fateNames is in the order of the bits of [trace.Fate].
var fateNames = []string{"dropped", "cut off", "duplicate", "delayed", "altered"}

// Fates names what the network did to a message.
func Fates(f trace.Fate) (names []string) {
	for bit, name := range fateNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}
