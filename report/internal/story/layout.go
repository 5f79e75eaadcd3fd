package story

// This file arranges the chosen facts into lines. It saves room in two ways: the same fact on several nodes is told
// once ("n1 restarts; so does n2"), and what the same nodes do in quick succession shares a line ("…, then …").

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

const (
	// maxJoinedWidth is how long a line may grow by taking on one fact after another.
	maxJoinedWidth = 110
	// momentsPerTimeout makes a moment a twentieth of the target's time-out.
	momentsPerTimeout = 20
)

// sameFactOnNodes is facts that have the same words, each on another node. The first is told, and the rest are named.
type sameFactOnNodes []*fact

func (same sameFactOnNodes) has(node string) bool {
	return slices.ContainsFunc(same, func(one *fact) bool { return one.node == node })
}

// otherNodes returns the nodes but the first, sorted.
func (same sameFactOnNodes) otherNodes() (nodes []string) {
	for _, one := range same[1:] {
		nodes = append(nodes, one.node)
	}
	slices.Sort(nodes)
	return nodes
}

func (same sameFactOnNodes) isOnSameNodesAs(other sameFactOnNodes) bool {
	isMissing := func(one *fact) bool { return !other.has(one.node) }
	return len(same) == len(other) && !slices.ContainsFunc(same, isMissing)
}

// A sentence is what the same nodes do one after another. It takes one line, and one more if its last fact has a detail.
type sentence []sameFactOnNodes

func (s sentence) first() *fact { return s[0][0] }
func (s sentence) last() *fact  { return s[len(s)-1][0] }

// layOut turns facts, in order of time, into sentences.
func (f *focus) layOut(told []*fact) (sentences []sentence) {
	for _, next := range f.groupAcrossNodes(told) {
		last := len(sentences) - 1
		if last >= 0 && f.canContinue(sentences[last], next) {
			sentences[last] = append(sentences[last], next)
		} else {
			sentences = append(sentences, sentence{next})
		}
	}
	return sentences
}

func lineCount(sentences []sentence) int {
	count := len(sentences)
	for _, s := range sentences {
		if s.last().detail != "" {
			count++
		}
	}
	return count
}

func (f *focus) groupAcrossNodes(told []*fact) (groups []sameFactOnNodes) {
	for _, next := range told {
		if i, found := f.groupToJoin(groups, next); found {
			groups[i] = append(groups[i], next)
		} else {
			groups = append(groups, sameFactOnNodes{next})
		}
	}
	return groups
}

// groupToJoin finds an earlier group that says the same as a fact. Joining it tells the fact before its time,
// so the search stops at whatever the fact must be seen to follow.
func (f *focus) groupToJoin(groups []sameFactOnNodes, next *fact) (place int, found bool) {
	if next.node == "" || next.breaksPromise() || next.detail != "" || next.toldInFull {
		return 0, false
	}
	for i, group := range slices.Backward(groups) {
		first := group[0]
		switch {
		case first.breaksPromise(), first.event.Kind == trace.FaultEvent, next.at-first.at > f.Result.Timeout:
			return 0, false
		case group.has(next.node):
			if !next.closing { // Closing facts all hold at once, so their order means nothing.
				return 0, false
			}
		case first.words == next.words && first.repeats == next.repeats && first.detail == "":
			return i, true
		}
	}
	return 0, false
}

// moment is how long after its time a line may go on without saying so.
func (f *focus) moment() time.Duration { return f.Result.Timeout / momentsPerTimeout }

// canContinue reports whether a sentence can take on another fact with ", then".
func (f *focus) canContinue(s sentence, group sameFactOnNodes) bool {
	next := group[0]
	switch {
	case next.node == "" || next.closing:
		return false
	case s.last().detail != "" || s.last().repeats != "" || next.repeats != "": // These would seem to apply to the whole line.
		return false
	case next.at-s.first().at > f.moment():
		return false
	}
	width := len(s.mainClause()) + len(wording.List(s[0].otherNodes())) + len(next.words)
	return group.isOnSameNodesAs(s[0]) && width <= maxJoinedWidth
}
