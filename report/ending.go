package report

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// endingFacts tells of failures that no observation shows: a panic, a broken invariant of the target, or a stall.
func (f *focus) endingFacts() []*fact {
	if len(f.events) == 0 {
		return nil
	}
	if f.isStall() {
		return f.stallFacts()
	}
	if len(f.culprits) == 0 || len(f.violation.Steps) == 0 || f.culprits[0].Kind == sim.ObservedEvent && f.violation.Site == "" {
		return nil
	}
	e := f.culprits[0]
	one := newFact(e, f.Event(e), breaks, "")
	if e.Kind == sim.ReceivedEvent {
		one.what = "receives " + f.arrival(e)
	} else if e.Kind == sim.TimerEvent {
		one.what = "handles a timer"
	} else if e.Kind == sim.ObservedEvent {
		one.what = "starts from its disk"
	}
	if state := f.stateAfter(e); state != nil {
		one.details = append(one.details, "its state: "+summary(state))
	}
	if f.violation.Site != "" {
		one.details = append(one.details, "it panics in "+strings.Join(callers(f.violation.Stack, f.violation.Site), ", called from "))
	}
	return []*fact{one}
}

// callers returns the site of a panic and its caller, each with its file and line, from what debug.Stack printed.
func callers(stack, site string) (frames []string) {
	lines := strings.Split(stack, "\n")
	for i := 0; i+1 < len(lines) && len(frames) < 2; i++ {
		function, isCall := strings.CutSuffix(lines[i], ")")
		if arguments := strings.LastIndexByte(function, '('); isCall && arguments > 0 {
			if function = path.Base(function[:arguments]); function == site || frames != nil {
				place, _, _ := strings.Cut(path.Base(lines[i+1]), " +")
				frames = append(frames, function+" ("+place+")")
			}
		}
	}
	if frames == nil {
		return []string{site}
	}
	return frames
}

// A habit is something that a node does again and again.
type habit struct {
	last  *sim.Event
	times int
	peers []string
}

// stallFacts says in what state each node ends, when its log last changed,
// and what it has kept doing in the latter half of the wait.
func (f *focus) stallFacts() (facts []*fact) {
	end := &f.events[len(f.events)-1]
	since := (min(f.Result.Calm, end.At) + end.At) / 2
	states, changes := map[string]*sim.Event{}, map[string]*sim.Event{}
	for i := range f.events {
		switch e := &f.events[i]; {
		case e.Kind == sim.CalmEvent:
			facts = append(facts, newFact(e, "the calm phase begins: faults end, and progress is due", needed, ""))
		case e.Kind == sim.StateEvent, observes(e, sim.Crashes):
			if was := states[e.Node]; was != nil && was.State != nil && e.State != nil && logOf(was.State) != logOf(e.State) {
				changes[e.Node] = e
			}
			states[e.Node] = e
		}
	}
	habits := f.habits(since)
	for _, node := range f.Lanes() {
		weight := central
		if f.nodes.Has(sim.IdentityOf(node)) {
			weight += 10
		}
		if e := changes[node]; e != nil && e.At < since && weight > central {
			one := newFact(e, "last changes its log [log "+logOf(f.stateBefore(e))+" → "+logOf(e.State)+"]", related+10, "log")
			one.details = f.carrier(e)
			facts = append(facts, one)
		}
		var last []*fact
		if e := states[node]; e != nil && e.Kind == sim.StateEvent {
			last = append(last, newFact(e, "ends with "+summary(e.State), weight, "state"))
		} else if e != nil {
			last = append(last, newFact(e, "is down", weight, "state"))
		}
		for _, one := range append(last, habits[node]...) {
			one.at, one.order, one.closing = end.At, end.ID+1+len(facts), true
			facts = append(facts, one)
		}
	}
	return facts
}

// summary words a state with its long values cut.
func summary(state []sim.Field) string {
	state = slices.Clone(state)
	for i := range state {
		state[i].Value = tail(state[i].Value)
	}
	return describeState(state)
}

// habits returns what each node does again and again from some time on.
func (f *focus) habits(since time.Duration) map[string][]*fact {
	var all []*habit
	known := map[[2]string]*habit{}
	for i := range f.events {
		e := &f.events[i]
		if e.At < since || e.Kind != sim.SentEvent && !observes(e, sim.Marks) {
			continue
		}
		key := [2]string{e.Node, e.Type}
		if known[key] == nil {
			known[key] = new(habit)
			all = append(all, known[key])
		}
		h := known[key]
		if h.last, h.times = e, h.times+1; e.Peer != "" && !slices.Contains(h.peers, e.Peer) {
			h.peers = append(h.peers, e.Peer)
		}
	}
	slices.SortFunc(all, func(a, b *habit) int { return cmp.Or(b.times-a.times, b.last.ID-a.last.ID) })
	facts, sayings := map[string][]*fact{}, map[string][]string{}
	for _, h := range all {
		if h.times <= max(2, len(h.peers)) {
			continue
		}
		e := h.last
		one := newFact(e, f.Observation(e)+", and the like again and again", related-5, "habit")
		if slices.Sort(h.peers); e.Kind == sim.SentEvent {
			one.what, one.weight = "keeps sending "+e.Type+" to "+strings.Join(h.peers, ", ")+prefixed(", lately: ", e.Text), central-10
		}
		if f.violation.Nodes.Has(sim.IdentityOf(e.Node)) || slices.ContainsFunc(h.peers, func(peer string) bool { return f.violation.Nodes.Has(sim.IdentityOf(peer)) }) {
			one.weight += 10
		}
		if sim.IdentityOf(e.Node).IsClient() { // That it asks again is no news.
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
