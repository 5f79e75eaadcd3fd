package story

// This file writes the last line, "left out: 3 faults and 1 election", so that a reader knows whether the story is whole.

import (
	"maps"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// A noun is what an event is counted as.
type noun string

const (
	faultNoun       noun = "fault"
	lieNoun         noun = "lie"
	disturbanceNoun noun = "disturbed message"
	operationNoun   noun = "operation"
	electionNoun    noun = "election"
)

var nounsInOrder = []noun{faultNoun, lieNoun, disturbanceNoun, operationNoun, electionNoun}

// countableEvents returns, by ID, the events that a story must either tell or count.
func (f *focus) countableEvents() map[int]noun {
	countable := map[int]noun{}
	for e := range f.tellable.All {
		switch {
		case e.Step < f.FirstStep: // Most of its time was not recorded, so a count would be too low.
		case e.Kind == trace.FaultEvent && !f.AimsAtOneMessage(e.Nth):
			countable[e.ID] = faultNoun
		case isLie(e):
			countable[e.ID] = lieNoun
		case f.incidents.disturb(e):
			countable[e.ID] = disturbanceNoun
		case e.Kind == trace.InvokeEvent:
			countable[e.ID] = operationNoun
		case e.Observes(trace.Leads):
			countable[e.ID] = electionNoun
		}
	}
	return countable
}

// leftOut counts the countable events that no told fact covers. It returns nothing if the story is whole.
func (f *focus) leftOut(countable map[int]noun, told []*fact) string {
	untold := maps.Clone(countable)
	for _, one := range told {
		for _, id := range one.covers {
			delete(untold, id)
		}
	}
	counts := map[noun]int{}
	for _, n := range untold {
		counts[n]++
	}
	var parts []string
	for _, n := range nounsInOrder {
		if counts[n] > 0 {
			parts = append(parts, text.Count(counts[n], string(n)))
		}
	}
	list := wording.List(parts)
	if f.LacksBeginning() {
		return "left out: most of the first " + text.Count(f.FirstStep-1, "event") + wording.Prefixed(", and after them ", list)
	}
	return wording.Prefixed("left out: ", list)
}
