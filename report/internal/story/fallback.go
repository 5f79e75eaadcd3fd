package story

// This file makes up for a lack of observations. For a target with no marks, it tells the messages that led to
// the failure. For that, and for any panic or broken invariant, it tells what the last handler logged.

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
)

func (f *focus) fallbackFacts() (facts []*fact) {
	if f.Target.Processes { // Its messages are only bytes, and programs.go tells its log.
		return nil
	}
	hasMarks := slices.ContainsFunc(f.Target.Marks, func(m scenario.Mark) bool { return m.Text != "" })
	quotesLog := f.lastHandler != 0 && (!hasMarks || f.culprits[0].IsInput())
	for e := range f.tellable.All {
		switch {
		case e.Kind == trace.LogEvent && quotesLog && e.Cause == f.lastHandler:
			facts = append(facts, newFact(e, "logs: "+e.Text, background, logLineTopic))
		case e.Kind == trace.ReceivedEvent && !hasMarks:
			// The last message, at no hops, is told as the culprit's trigger.
			if hops := f.causalChain[e.ID]; hops > 0 {
				facts = append(facts, f.arrivalFact(e, related-plainPenaltyPerHop*weight(hops), generalTopic))
			}
		}
	}
	return facts
}
