package story

// This file orders facts by how much they are worth in this story. A fact comes with a weight of its own, and loses
// some of it for being far from the failure, and for being one of many on its topic.

import (
	"cmp"
	"slices"
	"time"
)

// rank lowers the weights of facts, and sorts them, the weightiest first.
func (f *focus) rank(facts []*fact) []*fact {
	for _, one := range facts {
		if one.weight < needed && !one.closing {
			one.weight -= f.penaltyForAge(one.at)
		}
	}
	sortByWeight(facts)
	penalizeCrowdedTopics(facts)
	sortByWeight(facts)
	return facts
}

// sortByWeight puts the weightiest first, and among equals the latest.
func sortByWeight(facts []*fact) {
	slices.SortStableFunc(facts, func(a, b *fact) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(b.order, a.order))
	})
}

// penaltyForAge is what a fact loses for happening long before the next culprit or, in a stall, long after the faults.
func (f *focus) penaltyForAge(at time.Duration) weight {
	if f.isStall() {
		sinceCalm := max(at-f.Result.Calm, 0)
		return min(f.perTimeout(calmAgePenalty, sinceCalm), maxCalmAgePenalty)
	}
	for _, culprit := range f.culprits {
		if culprit.At >= at {
			return min(f.perTimeout(agePenalty, culprit.At-at), maxAgePenalty)
		}
	}
	return 0
}

// perTimeout returns a penalty as many times as the target's time-out goes into a duration.
func (f *focus) perTimeout(penalty weight, d time.Duration) weight {
	return weight(time.Duration(penalty) * d / f.Result.Timeout)
}

// penalizeCrowdedTopics lowers each fact by how many different things weightier facts say on its topic.
// The same words from another node share a line, so they share a penalty too. The facts must be sorted.
func penalizeCrowdedTopics(facts []*fact) {
	type statement struct {
		topic topic
		words string
	}
	penalties := map[statement]weight{}
	nextPenalty := map[topic]weight{}
	for _, one := range facts {
		key := statement{one.topic, one.words}
		if _, seen := penalties[key]; !seen {
			penalties[key] = nextPenalty[one.topic]
			nextPenalty[one.topic] += sameTopicPenalty
		}
		if one.weight < needed {
			one.weight -= penalties[key]
		}
	}
}
