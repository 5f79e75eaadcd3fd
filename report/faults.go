package report

import (
	"slices"
	"sort"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// isAimed reports whether a fault of the plan acts on one message. Reports show that message in its place.
func (r *Recording) isAimed(index int) bool {
	return index >= 0 && index < len(r.Scenario.Faults) && r.Scenario.Faults[index].Nth != 0 && r.Scenario.Faults[index].When == ""
}

// A Span is a fault in force.
type Span struct {
	Start, End *sim.Event // End is nil if it has none, or the recording ends first
	Lasts      bool       // its kind is not over at once
	Text       string     // what it does

	kind      *faults.Kind
	idle      bool     // its words tell of something that never came about
	lost      uint64   // unsynced writes, in the crashes that it causes
	held      []string // the instances that it takes down, or keeps so
	stillDown []string // those of them that do not restart when it ends
}

// Faults returns the faults that started, in order, apart from those that act on a single message.
func (r *Recording) Faults() (spans []Span) {
	places, vocabulary := map[int]int{}, r.Target.Vocabulary(r.Scenario)
	down := map[string]bool{}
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
		case e.Kind == sim.FaultEvent && !r.isAimed(e.Nth):
			places[e.ID] = len(spans)
			spans = append(spans, newSpan(e, vocabulary.Kind(e.Type), down))
		case e.Kind == sim.HealEvent:
			if place, known := places[e.Cause]; known {
				spans[place].End = e
				ending = append(ending, place)
			}
		case observes(e, sim.Crashes):
			down[e.Node] = true
			if place, known := places[e.Cause]; known {
				spans[place].lost += e.Observation.Args[0]
				spans[place].held = append(spans[place].held, e.Node)
			}
		case observes(e, sim.Restarts):
			down[e.Node] = false
			for _, place := range ending { // It is back, even if it crashes again at once.
				spans[place].held = slices.DeleteFunc(spans[place].held, func(name string) bool { return name == e.Node })
			}
		}
	}
	closeInstant()
	r.markIdle(spans)
	return spans
}

func newSpan(start *sim.Event, kind *faults.Kind, down map[string]bool) Span {
	span := Span{Start: start, Lasts: (kind.Needs|kind.Takes)&faults.KeyFor != 0, Text: start.Text, kind: kind}
	switch {
	case kind.Kills:
		span.held = among(start.Involved, down)
	case !span.Lasts: // What is asked of a node that is down, or about one, may come to nothing.
		span.Text += enclosed(" (", agree(among(start.Involved, down), " is down", " are down"), ")")
	}
	return span
}

// markIdle qualifies the faults whose words say that somebody does something, where nobody did: a Byzantine node that
// had no message to change or withhold, and a request that found no client free.
func (r *Recording) markIdle(spans []Span) {
	struck := map[int][]time.Duration{} // when each fault of the plan acted on a message
	for _, i := range r.Result.Incidents {
		struck[i.Tag] = append(struck[i.Tag], i.At)
	}
	for i := range spans {
		s := &spans[i]
		switch {
		case s.Start.Type == "request":
			s.idle = !r.isAskedSoon(sim.IdentityOf(s.Start.Involved[0]), s.Start.At)
		case s.kind.Byzantine && s.kind.Takes&faults.KeyMessage != 0 && slices.Contains(faults.Kinds, s.kind):
			times := struck[s.Start.Nth]
			next, _ := slices.BinarySearch(times, s.Start.At)
			if s.End != nil {
				s.idle = next == len(times) || times[next] > s.End.At
			} else {
				s.idle = next == len(times) && r.LastStep == r.Result.Events
			}
		}
		if s.idle {
			s.Text = s.Start.Text + " (to no effect)"
		}
	}
}

// isAskedSoon reports whether an operation that may be for a node begins within a millisecond after a time.
func (r *Recording) isAskedSoon(node sim.ID, at time.Duration) bool {
	history := r.Result.History
	first := sort.Search(len(history), func(i int) bool { return history[i].Op.At > at })
	for _, call := range history[first:] {
		if call.Op.At > at+time.Millisecond {
			break
		}
		if call.Op.To == node || call.Op.To == 0 { // A target's own client chooses for itself.
			return true
		}
	}
	return false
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
func (r *Recording) isByFault(crash *sim.Event) bool {
	cause := r.cause(crash)
	return cause != nil && cause.Kind == sim.FaultEvent
}
