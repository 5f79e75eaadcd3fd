package report

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// stallFacts says in what state each node ends, when its log last changed,
// and what it has kept doing in the latter half of the wait.
func (f *focus) stallFacts() (facts []*fact) {
	end := &f.events[len(f.events)-1]
	since := (min(f.Result.Calm, end.At) + end.At) / 2
	lasts, logs := map[string]*trace.Event{}, map[string]string{}
	changes := map[string]*trace.Event{} // the last state of each node whose log is not that of the state before
	for i := range f.events {
		e := &f.events[i]
		if e.Kind == trace.CalmEvent {
			facts = append(facts, newFact(e, f.calm(e), needed, ""))
		}
		if changesState(e) {
			lasts[e.Node] = e
		}
		if isState(e) && wholeLog(e.State) != logs[e.Node] {
			changes[e.Node], logs[e.Node] = e, wholeLog(e.State)
		}
	}
	habits := f.habits(since)
	for _, node := range f.Lanes() {
		// A change that comes with a start has no state before it, and is told with the restart.
		if e := changes[node]; e != nil && e.At < since && f.concerns(node) && logOf(f.stateBefore(e)) != "" {
			one := newFact(e, "last changes its log [log "+logOf(f.stateBefore(e))+" → "+logOf(e.State)+"]", related+10, "log")
			f.addCarrier(one, e)
			facts = append(facts, one)
		}
		if state := f.finalState(lasts[node]); state != nil {
			facts = append(facts, closing(state, end, len(facts)))
		}
		for _, one := range habits[node] {
			facts = append(facts, closing(one, end, len(facts)))
		}
	}
	return facts
}

// calm words the beginning of the calm phase.
func (f *focus) calm(e *trace.Event) string {
	lasting := 0
	earlier := f.before(e)
	for i := range earlier {
		if earlier[i].Kind == trace.FaultEvent && earlier[i].Takes == sim.Forever {
			lasting++
		}
	}
	words := "the calm phase begins: faults end"
	if lasting > 0 {
		words += ", except for " + text.Count(lasting, "permanent one")
	}
	if f.violation.Check == checkers.Storm { // That is a failure even where liveness is not judged.
		return words
	}
	return words + ", and progress is due"
}

// A routine is a node's sending a type of message, or making a mark.
type routine struct {
	kind      trace.EventKind
	node, typ string
}

// A streak is the times that a node does one thing.
type streak struct {
	first, last *trace.Event
	times       int
}

// A habit is a routine that goes on to the end.
type habit struct {
	last  *trace.Event
	times int
	peers []string // towards whom it does; one without a name, for a mark
}

// streaks returns what each node has done, and towards whom, from some time on and since it last started.
func (f *focus) streaks(since time.Duration) map[routine]map[string]streak {
	all := map[routine]map[string]streak{}
	for i := range f.events {
		e := &f.events[i]
		switch {
		case e.At < since || e.Step < f.FirstStep:
		case observes(e, trace.Crashes):
			maps.DeleteFunc(all, func(r routine, _ map[string]streak) bool { return r.node == e.Node })
		case e.Kind == trace.SentEvent && e.Fate&trace.Duplicated == 0 || observes(e, trace.Marks):
			key := routine{e.Kind, e.Node, e.Type}
			if all[key] == nil {
				all[key] = map[string]streak{}
			}
			was := all[key][e.Peer]
			all[key][e.Peer] = streak{cmp.Or(was.first, e), e, was.times + 1}
		}
	}
	return all
}

// findHabits returns the routines that go on to the end, the most frequent first. A burst is none, unless the run ends in it.
func (f *focus) findHabits(since time.Duration) (habits []habit) {
	end := &f.events[len(f.events)-1]
	lately := (since + end.At) / 2
	for _, byPeer := range f.streaks(since) {
		var h habit
		for _, peer := range slices.Sorted(maps.Keys(byPeer)) {
			s := byPeer[peer]
			burst := s.first.Step == s.last.Step && s.last.Step != end.Step
			if s.times < 2 || s.last.At < lately || burst {
				continue
			}
			h.peers, h.times = append(h.peers, peer), h.times+s.times
			if h.last == nil || s.last.ID > h.last.ID {
				h.last = s.last
			}
		}
		if h.times > 2 {
			habits = append(habits, h)
		}
	}
	slices.SortFunc(habits, func(a, b habit) int { return cmp.Or(b.times-a.times, b.last.ID-a.last.ID) })
	return habits
}

// habits tells, for each node, what it does again and again from some time on.
func (f *focus) habits(since time.Duration) map[string][]*fact {
	named := func(instance string) bool { return f.violation.Nodes.Has(trace.IdentityOf(instance)) }
	facts, sayings := map[string][]*fact{}, map[string][]string{}
	for _, h := range f.findHabits(since) {
		e := h.last
		one := newFact(e, "keeps sending "+e.Type+" to "+strings.Join(h.peers, ", ")+prefixed(", lately: ", e.Text), central-10, "habit")
		if e.Kind != trace.SentEvent {
			one.what, one.weight = f.Observation(e)+", and the like again and again", background
		}
		if named(e.Node) || slices.ContainsFunc(h.peers, named) {
			one.weight += 10
		}
		if trace.IdentityOf(e.Node).IsClient() { // That it asks again is no news.
			one.weight = background
		}
		if !slices.Contains(sayings[e.Type], one.what) {
			sayings[e.Type] = append(sayings[e.Type], one.what)
		}
		one.weight -= 20 * slices.Index(sayings[e.Type], one.what)
		facts[e.Node] = append(facts[e.Node], one)
	}
	return facts
}
