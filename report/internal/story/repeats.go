package story

// This file turns what a node does again and again into one fact: "… (4 times, the last at 1.2s)".

import "fmt"

// minRepeats is the shortest series that is summed up.
const minRepeats = 3

// sumUpRepeats replaces each long series of like facts by one, at the time of the first.
func (f *focus) sumUpRepeats(facts []*fact) (kept []*fact) {
	for _, series := range splitIntoSeries(facts) {
		if len(series) < minRepeats {
			kept = append(kept, series...)
		} else {
			kept = append(kept, f.sumUp(series))
		}
	}
	return kept
}

// splitIntoSeries groups the facts in which one node does the same thing in the same words. When the node does that thing
// with other remarks, the series ends: otherwise its count would miss a time between its first and its last.
// A culprit is never part of a series.
func splitIntoSeries(facts []*fact) (all [][]*fact) {
	type action struct{ node, bareWords string }
	current := map[action]int{} // the place in all of the latest series
	for _, one := range facts {
		key := action{one.node, one.bareWords}
		if place, begun := current[key]; begun && repeats(one, all[place][0]) {
			all[place] = append(all[place], one)
			continue
		}
		current[key] = len(all)
		all = append(all, []*fact{one})
	}
	return all
}

func repeats(later, first *fact) bool {
	return later.words == first.words && !later.breaksPromise() && !first.breaksPromise()
}

// sumUp makes the first fact of a series stand for all.
func (f *focus) sumUp(series []*fact) *fact {
	first, last := series[0], series[len(series)-1]
	first.repeats = fmt.Sprintf(" (%d times, the last at %s)", len(series), f.clock(last.at))
	for _, one := range series[1:] {
		first.weight = max(first.weight, one.weight)
		if one.detail == "" {
			first.covers = append(first.covers, one.covers...)
		} else { // Its detail is not told, so the message that the detail names still counts as left out.
			first.covers = append(first.covers, one.event.ID)
		}
	}
	if first.topic != disturbanceTopic && first.weight < related {
		first.weight -= routinePenalty
	}
	return first
}
