package report

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/traceback"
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
	if len(f.culprits) == 0 || !isInput(f.culprits[0]) && !observes(f.culprits[0], sim.Restarts) {
		return nil
	}
	e := f.culprits[0]
	one := newFact(e, "starts from its disk", breaks, "")
	if e.Kind == sim.ReceivedEvent {
		one.what = "receives " + f.arrival(e)
	} else if isInput(e) {
		one.what = "handles a timer or a callback"
	}
	if v := f.violation; v.Site != "" {
		one.details = []string{"and panics in " + strings.Join(callers(v.Stack, v.Site), ", called from ")}
	}
	facts, end := []*fact{one}, &f.Events[len(f.Events)-1]
	for _, node := range f.Lanes() {
		if last := latest(f.Events, func(e *sim.Event) bool { return e.Node == node && isStateOrCrash(e) }); last != nil {
			facts = append(facts, closing(f.finalState(last), end, len(facts)))
		}
	}
	return facts
}

// callers returns the site of a panic and its caller, each with its file and line.
func callers(stack, site string) (frames []string) {
	for _, g := range traceback.Parse(stack) {
		if i := slices.IndexFunc(g.Frames, func(f traceback.Frame) bool { return f.Name() == site }); i >= 0 {
			for _, frame := range g.Frames[i:min(i+2, len(g.Frames))] {
				frames = append(frames, frame.Name()+" ("+path.Base(frame.Place)+")")
			}
			return frames
		}
	}
	return []string{site}
}

func isStateOrCrash(e *sim.Event) bool { return e.Kind == sim.StateEvent || observes(e, sim.Crashes) }

// finalState tells of the last state of a node, or its last crash.
func (f *focus) finalState(e *sim.Event) *fact {
	one := newFact(e, "is down", central, "state")
	if e.Kind == sim.StateEvent {
		one.what = "ends with " + summary(e.State)
	}
	if f.nodes.Has(sim.IdentityOf(e.Node)) {
		one.weight += 10
	}
	return one
}

// closing moves a fact to a place after the end of the run.
func closing(one *fact, end *sim.Event, place int) *fact {
	one.at, one.order, one.closing = end.At, end.ID+1+place, true
	return one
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
		case isStateOrCrash(e):
			if was := states[e.Node]; was != nil && was.State != nil && e.State != nil && logOf(was.State) != logOf(e.State) {
				changes[e.Node] = e
			}
			states[e.Node] = e
		}
	}
	habits := f.habits(since)
	for _, node := range f.Lanes() {
		if e := changes[node]; e != nil && e.At < since && f.nodes.Has(sim.IdentityOf(node)) {
			one := newFact(e, "last changes its log [log "+logOf(f.stateBefore(e))+" → "+logOf(e.State)+"]", related+10, "log")
			one.details = f.carrier(e)
			facts = append(facts, one)
		}
		if e := states[node]; e != nil {
			facts = append(facts, closing(f.finalState(e), end, len(facts)))
		}
		for _, one := range habits[node] {
			facts = append(facts, closing(one, end, len(facts)))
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
		one := newFact(e, f.Observation(e)+", and the like again and again", background, "habit")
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
