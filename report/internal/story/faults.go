package story

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/sim"
)

// This file makes a fact of each fault that started before the failure: what it did, and until when.

func (f *focus) faultFacts() (facts []*fact) {
	fired := map[int]bool{} // by place in the plan; a fault with a trigger can start many times
	for _, span := range f.Spans() {
		start := span.Start
		if start.ID > f.tellable.Last().ID {
			break
		}
		one := newFact(start, f.faultWords(span), f.weighFault(span), faultTopic)
		if span.Loss != "" {
			one.wrapped()
		}
		one.bareWords = start.Text
		one.covers = []int{start.ID}
		if f.hasFewFaults() && !fired[start.Nth] {
			one.weight = needed
		}
		fired[start.Nth] = true
		facts = append(facts, one)
	}
	return facts
}

func (f *focus) faultWords(span *recording.Span) string {
	words := span.Text
	if span.Loss != "" { // Its restart has a line of its own.
		return words + "; " + span.Loss
	}
	if span.LostWrites > 0 && !f.Target.Processes {
		words += ", losing " + text.Count(span.LostWrites, "unsynced write")
	}
	switch {
	case span.End != nil:
		words += ", until " + f.clock(span.End.At)
		words += wording.Prefixed(", but ", wording.Clause(span.StillDown, "stays down", "stay down"))
	case span.Start.Takes == sim.Forever:
		words += ", for good"
	}
	return words
}

func (f *focus) weighFault(span *recording.Span) weight {
	if span.NoEffect {
		return marginal
	}
	w := related
	if span.LostWrites > 0 {
		w += faultLosesWritesBonus
	}
	if slices.ContainsFunc(span.Start.Involved, f.hasNode) {
		w += faultOnFocusNodeBonus
	}
	if span.End != nil {
		// Ranking will take away the penalty for the fault's start, but what counts is how long ago it ended.
		w += f.penaltyForAge(span.Start.At) - f.penaltyForAge(span.End.At)
	}
	return w
}
