package story

// This file finds habits: the messages that a stalled node keeps sending, and the marks that it keeps making.
// They show what it is waiting for: "n2 keeps sending AppendReply to n1, lately: no match at 1".

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

const (
	minTimesPerPeer = 2
	minTimesInAll   = 3
)

// An activity is a node's sending one type of message, or making one mark.
type activity struct {
	node string
	kind trace.EventKind
	name string // of the type or the mark
}

// occurrences are the times of an activity towards one peer.
type occurrences struct {
	first, last *event
	times       int
}

// A habit is an activity that goes on to the end of the run.
type habit struct {
	last  *event
	times int
	peers []string // a mark has one, without a name
}

// habitFacts tells, by node, the habits from some time on.
func (f *focus) habitFacts(since time.Duration) map[string][]*fact {
	facts := map[string][]*fact{}
	variants := map[string][]string{} // for each type of message or mark, the different words so far
	for _, h := range f.findHabits(since) {
		one := f.habitFact(h)
		name := h.last.Type
		if !slices.Contains(variants[name], one.words) {
			variants[name] = append(variants[name], one.words)
		}
		earlierVariants := slices.Index(variants[name], one.words)
		one.weight -= similarHabitPenalty * weight(earlierVariants)
		facts[one.node] = append(facts[one.node], one)
	}
	return facts
}

func (f *focus) habitFact(h habit) *fact {
	e := h.last
	var one *fact
	if e.Kind == trace.SentEvent {
		words := "keeps sending " + e.Type + " to " + strings.Join(h.peers, ", ") + wording.Prefixed(", lately: ", e.Text)
		one = newFact(e, words, sendingHabit, habitTopic)
	} else {
		one = newFact(e, f.Wording.Observation(&e.Event)+", and the like again and again", background, habitTopic)
		one.verb = unknownVerb
	}
	switch {
	case trace.IdentityOf(e.Node).IsClient(): // That a client asks again is no news.
		one.weight = background
	case f.violationNames(e.Node) || slices.ContainsFunc(h.peers, f.violationNames):
		one.weight += endingInFocusBonus
	}
	return one
}

// findHabits returns the habits from some time on, the most frequent first.
func (f *focus) findHabits(since time.Duration) (habits []habit) {
	for _, byPeer := range f.countActivities(since) {
		var h habit
		for _, peer := range slices.Sorted(maps.Keys(byPeer)) {
			o := byPeer[peer]
			if !f.goesOnToTheEnd(o, since) {
				continue
			}
			h.peers = append(h.peers, peer)
			h.times += o.times
			if h.last == nil || o.last.ID > h.last.ID {
				h.last = o.last
			}
		}
		if h.times >= minTimesInAll {
			habits = append(habits, h)
		}
	}
	slices.SortFunc(habits, func(a, b habit) int {
		return cmp.Or(cmp.Compare(b.times, a.times), cmp.Compare(b.last.ID, a.last.ID))
	})
	return habits
}

// goesOnToTheEnd reports whether something recurs, and still does in the latter half of the time that is looked at.
// A burst within one step does not recur, unless the run ends in it.
func (f *focus) goesOnToTheEnd(o occurrences, since time.Duration) bool {
	end := f.tellable.Last()
	isRecent := o.last.At >= (since+end.At)/2
	isPastBurst := o.first.Step == o.last.Step && o.last.Step != end.Step
	return o.times >= minTimesPerPeer && isRecent && !isPastBurst
}

// countActivities counts, by peer, what each node has done from some time on and since it last started.
func (f *focus) countActivities(since time.Duration) map[activity]map[string]occurrences {
	all := map[activity]map[string]occurrences{}
	for e := range f.tellable.All {
		sentByNode := e.Kind == trace.SentEvent && e.Fate&trace.Duplicated == 0 && !f.Target.Processes // Bytes say nothing.
		switch {
		case e.At < since || e.Step < f.FirstStep:
		case e.Observes(trace.Crashes):
			maps.DeleteFunc(all, func(a activity, _ map[string]occurrences) bool { return a.node == e.Node })
		case sentByNode || e.Observes(trace.Marks):
			key := activity{node: e.Node, kind: e.Kind, name: e.Type}
			if all[key] == nil {
				all[key] = map[string]occurrences{}
			}
			all[key][e.Peer] = all[key][e.Peer].with(e)
		}
	}
	return all
}

func (o occurrences) with(e *event) occurrences {
	if o.first == nil {
		o.first = e
	}
	o.last = e
	o.times++
	return o
}
