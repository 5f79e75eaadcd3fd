package report

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/sim"
)

// isAimed reports whether a fault of the plan acts on one message. Reports show that message in its place.
func (r *Recording) isAimed(index int) bool {
	return index >= 0 && index < len(r.Scenario.Faults) && r.Scenario.Faults[index].Nth != 0 && r.Scenario.Faults[index].When == ""
}

// A Span is a fault in force.
type Span struct {
	Start, End *trace.Event // End is nil if it has none, or the recording ends first
	Lasts      bool         // its kind is not over at once
	Text       string       // what it does

	idle      bool     // its words tell of something that never came about
	lost      uint64   // unsynced writes, in the crashes that it causes
	held      []string // the instances that it takes down, or keeps so
	stillDown []string // those of them that do not restart when it ends
}

// Faults returns the faults that started, in order, apart from those that act on a single message.
func (r *Recording) Faults() (spans []Span) {
	places := map[int]int{}
	firings := inspect.Firings(r.Result) // one for each fault in the trace
	idle, down := map[int]bool{}, map[string]bool{}
	for _, fault := range r.Result.Idle {
		idle[fault.Index] = true
	}
	var ending []int // the spans that have ended at the present instant
	closeInstant := func() {
		for _, place := range ending {
			spans[place].stillDown = among(spans[place].held, down)
		}
		ending = nil
	}
	for i := range r.Events {
		e := &r.Events[i]
		if len(ending) > 0 && e.At > r.Events[i-1].At {
			closeInstant()
		}
		switch {
		case e.Kind == trace.FaultEvent:
			// If the run goes on beyond the recording, an effect may be still to come, unless the whole run saw none.
			changed := firings[0].Changed || r.LastStep < r.Result.Events && !idle[e.Nth]
			firings = firings[1:]
			if !r.isAimed(e.Nth) {
				places[e.ID] = len(spans)
				spans = append(spans, newSpan(e, r.Target.Kind(e.Type), changed, among(e.Involved, down)))
			}
		case e.Kind == trace.HealEvent:
			if place, known := places[e.Cause]; known {
				spans[place].End = e
				ending = append(ending, place)
			}
		case observes(e, trace.Crashes):
			down[e.Node] = true
			if place, known := places[e.Cause]; known {
				spans[place].lost += e.Observation.Args[0]
				spans[place].held = append(spans[place].held, e.Node)
			}
		case observes(e, trace.Restarts):
			down[e.Node] = false
			for _, place := range ending { // It is back, even if it crashes again at once.
				spans[place].held = slices.DeleteFunc(spans[place].held, func(name string) bool { return name == e.Node })
			}
		}
	}
	closeInstant()
	return spans
}

// newSpan adds to a fault's words what they would otherwise misstate: that somebody is said to do something and nobody
// does, or that a node which is asked for something, or asked about, is down.
func newSpan(start *trace.Event, kind *faults.Kind, changed bool, down []string) Span {
	acts := !kind.Lasts() || kind.Byzantine && kind.Takes&faults.KeyMessage != 0 // The words of other kinds give a condition.
	span := Span{Start: start, Lasts: kind.Lasts(), idle: acts && !changed}
	if kind.Kills {
		span.held = down
	}
	var remarks []string
	if span.idle {
		remarks = append(remarks, "to no effect")
	}
	if !span.Lasts && down != nil {
		remarks = append(remarks, agree(down, " is down", " are down"))
	}
	span.Text = start.Text + enclosed(" (", strings.Join(remarks, "; "), ")")
	return span
}

// among returns, in order and once each, those of some instances that are in a set.
func among(names []string, set map[string]bool) (found []string) {
	for _, name := range names {
		if set[name] && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func (f *focus) faultFacts() (facts []*fact) {
	fired := map[int]bool{}
	for _, span := range f.Faults() {
		e, end := span.Start, span.End
		if e.ID > f.events[len(f.events)-1].ID {
			break
		}
		one := newFact(e, span.Text, related, faultNoun)
		one.gist, one.accounts = e.Text, []int{e.ID}
		if span.lost > 0 {
			one.what += ", losing " + text.Count(span.lost, "unsynced write")
			one.weight += 10
		}
		if end != nil {
			one.what += ", until " + f.clock(end.At) + prefixed(", but ", agree(span.stillDown, " stays down", " stay down"))
			one.weight += f.remoteness(e.At) - f.remoteness(end.At) // What counts is how long ago it ended.
		} else if e.Takes == sim.Forever {
			one.what += ", for good"
		}
		if slices.ContainsFunc(e.Involved, f.concerns) {
			one.weight += 15
		}
		if span.idle {
			one.weight = marginal
		}
		if len(f.Scenario.Faults) <= few && !fired[e.Nth] {
			one.weight = needed
		}
		fired[e.Nth] = true
		facts = append(facts, one)
	}
	return facts
}

// isByFault reports whether a crash is a fault's doing, and not the node's own.
func (r *Recording) isByFault(crash *trace.Event) bool {
	cause := r.cause(crash)
	return cause != nil && cause.Kind == trace.FaultEvent
}
