package report

import (
	"path"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// endingFacts tells of failures that no observation shows: a panic, a broken invariant of the target, or a stall.
func (f *focus) endingFacts() []*fact {
	if len(f.events) == 0 {
		return nil
	}
	if f.isStall() {
		return f.stallFacts()
	}
	if len(f.culprits) == 0 || !beginsHandler(f.culprits[0]) {
		return nil
	}
	e := f.culprits[0]
	var one *fact
	switch {
	case e.Kind == trace.ReceivedEvent:
		one = f.receipt(e, breaks, "")
	case isInput(e):
		one = newFact(e, "handles a timer or a callback", breaks, "")
	default:
		one = newFact(e, "restarts from its disk", breaks, "")
	}
	if v := f.violation; v.Site != "" && e.Node == f.panicked { // Otherwise it is an invariant that has panicked.
		one.details = []string{"and panics in " + strings.Join(callers(v.Stack, v.Site), ", called from ")}
	}
	facts, end := []*fact{one}, &f.Events[len(f.Events)-1]
	for _, node := range f.Lanes() {
		last := latest(f.Events, func(e *trace.Event) bool { return e.Node == node && changesState(e) })
		if state := f.finalState(last); state != nil {
			facts = append(facts, closing(state, end, len(facts)))
		}
	}
	return facts
}

// callers returns the site of a panic and its caller, each with its file and line.
func callers(stack, site string) (frames []string) {
	for _, g := range traceback.Parse(stack) {
		if i := slices.IndexFunc(g.Frames, func(f traceback.Frame) bool { return f.Name() == site }); i >= 0 {
			for _, frame := range g.Frames[i:min(i+2, len(g.Frames))] {
				frames = append(frames, frame.Name()+" ("+path.Base(frame.Place)+")")
			}
			return frames
		}
	}
	return []string{site}
}

func changesState(e *trace.Event) bool {
	return isState(e) || observes(e, trace.Crashes, trace.Restarts)
}

// finalState tells how a node ends, given the last event that changes its state. It returns nil if nothing is known.
func (f *focus) finalState(last *trace.Event) *fact {
	var what string
	switch {
	case last == nil || observes(last, trace.Restarts):
		return nil
	case observes(last, trace.Crashes):
		what = "is down"
	case f.settled[last.Node]:
		what = "ends with " + summary(last.State)
	default: // It has panicked, or waits for its disk.
		what = "ends in a handler that it began with " + summary(last.State)
	}
	one := newFact(last, what, central, "state")
	if f.concerns(last.Node) {
		one.weight += 10
	}
	return one
}

// summary words a state with its long values cut.
func summary(state []sim.Field) string {
	state = slices.Clone(state)
	for i := range state {
		state[i].Value = tail(state[i].Value)
	}
	return describeState(state)
}

// closing moves a fact to a place after the end of the run.
func closing(one *fact, end *trace.Event, place int) *fact {
	one.at, one.order, one.closing = end.At, end.ID+1+place, true
	return one
}
