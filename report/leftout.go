package report

import (
	"maps"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// What is counted if it is left out.
const (
	faultNoun     = "fault"
	lieNoun       = "lie"
	mishapNoun    = "disturbed message"
	operationNoun = "operation"
	electionNoun  = "election"
)

// A stock has, by ID, the noun of each event that a story must either tell of or count.
type stock map[int]string

// takeStock goes up to the failure, and in a long run leaves alone what precedes the window.
func (f *focus) takeStock() stock {
	counted := stock{}
	for i := range f.events {
		e := &f.events[i]
		switch {
		case e.Step < f.FirstStep:
		case e.Kind == trace.FaultEvent && !f.isAimed(e.Nth):
			counted[e.ID] = faultNoun
		case isLie(e):
			counted[e.ID] = lieNoun
		case f.isMishap(e):
			counted[e.ID] = mishapNoun
		case e.Kind == trace.InvokeEvent:
			counted[e.ID] = operationNoun
		case observes(e, trace.Leads):
			counted[e.ID] = electionNoun
		}
	}
	return counted
}

// leftOut counts what is in stock and is not told.
func (f *focus) leftOut(counted stock, told []*fact) string {
	untold := maps.Clone(counted)
	for _, one := range told {
		for _, id := range one.accounts {
			delete(untold, id)
		}
	}
	counts := map[string]int{}
	for _, noun := range untold {
		counts[noun]++
	}
	var parts []string
	for _, noun := range []string{faultNoun, lieNoun, mishapNoun, operationNoun, electionNoun} {
		if counts[noun] > 0 {
			parts = append(parts, text.Count(counts[noun], noun))
		}
	}
	if f.FirstStep > 1 {
		return "left out: most of the first " + text.Count(f.FirstStep-1, "event") + prefixed(", and after them ", enumerate(parts))
	}
	return prefixed("left out: ", enumerate(parts))
}
