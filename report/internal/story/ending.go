package story

// This file ends the story of a failure that no observation shows. For a panic or a broken invariant, that is
// the last input and then the state of every node. A stall has its own ending, in stall.go.

import (
	"path"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// framesShown is the site of a panic and its caller.
const framesShown = 2

func (f *focus) endingFacts() []*fact {
	switch {
	case len(f.tellable) == 0:
		return nil
	case f.isStall():
		return f.stallFacts()
	case !f.failsInHandler():
		return nil
	}
	var states []*fact
	for _, node := range f.Instances() {
		if state := f.finalStateFact(node); state != nil {
			states = append(states, state)
		}
	}
	f.moveToEnd(states)
	return append([]*fact{f.failingHandlerFact(f.culprits[0])}, states...)
}

// failingHandlerFact tells what began the handler in which the run failed.
func (f *focus) failingHandlerFact(start *event) *fact {
	var one *fact
	switch {
	case f.Target.Processes:
		one = f.programEndFact(start)
	case start.Kind == trace.ReceivedEvent:
		one = f.arrivalFact(start, breaksPromise, generalTopic)
	case start.IsInput():
		one = newFact(start, "handles a timer or a callback", breaksPromise, generalTopic)
	case start.Erased:
		one = newFact(start, f.Wording.Observation(&start.Event), breaksPromise, generalTopic)
	default:
		one = newFact(start, "restarts from its disk", breaksPromise, generalTopic)
	}
	v := f.violation
	if v.Check == checkers.Panic && f.Target.Processes {
		one.detail = "in " + strings.Join(framesFrom(v.Site, v.Stack), ", called from ")
	} else if v.Site != "" && !f.Target.Processes && start.Node == f.Panicked {
		// If a site is known and no node has panicked, an invariant has.
		one.detail = "and panics in " + strings.Join(framesFrom(v.Site, v.Stack), ", called from ")
	}
	return one
}

// framesFrom names a function in a stack and its caller, each with its file and line.
func framesFrom(site, stack string) []string {
	for _, goroutine := range traceback.Parse(stack) {
		first := slices.IndexFunc(goroutine.Frames, func(f traceback.Frame) bool { return f.Name() == site })
		if first < 0 {
			continue
		}
		end := min(first+framesShown, len(goroutine.Frames))
		var names []string
		for _, frame := range goroutine.Frames[first:end] {
			names = append(names, frame.Name()+" ("+path.Base(frame.Place)+")")
		}
		return names
	}
	return []string{site}
}

// finalStateFact tells how an instance ends the run. It returns nil if nothing is known.
func (f *focus) finalStateFact(node string) *fact {
	last := f.Events.Latest(func(e *event) bool {
		return e.Node == node && (e.Kind == trace.StateEvent || e.Observes(trace.Crashes, trace.Restarts))
	})
	if last == nil || last.Observes(trace.Restarts) {
		return nil
	}
	one := newFact(last, "", finalState, stateTopic)
	switch {
	case last.Observes(trace.Crashes):
		one.words = "is down"
		one.verb = stateVerb
	case f.Settled[node]:
		one.words = "ends with " + summarize(last.Described())
	default: // It has panicked, or waits for its disk.
		one.words = "ends in a handler that it began with " + summarize(last.Described())
	}
	one.bareWords = one.words
	if f.hasNode(node) {
		one.weight += endingInFocusBonus
	}
	return one
}

// moveToEnd makes facts close the story, in this order, after the last event of the run.
func (f *focus) moveToEnd(facts []*fact) {
	end := f.Events.Last()
	for i, one := range facts {
		one.at = end.At
		one.order = end.ID + 1 + i
		one.closing = true
	}
}
