package plan

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/guest/tree"
	"github.com/quorumsim/quorumsim/sim"
)

// lastTrigger returns the last kind of observation that the nodes make. Other kinds' names are free for marks.
func (v *Vocabulary) lastTrigger() trace.Kind {
	if v.Processes {
		return trace.Logs
	}
	return trace.Synced
}

func isOfMessages(kind trace.Kind) bool {
	return kind == trace.Sends || kind == trace.Receives || kind == trace.Sending
}

// parseTrigger returns the kind of observation that a When waits for, and what else it names:
// a mark, a message type, a pattern of paths or the text of a log line.
func (v *Vocabulary) parseTrigger(when string) (kind trace.Kind, name string) {
	verb, name, _ := strings.Cut(when, " ")
	for kind := trace.Enters; kind <= v.lastTrigger(); kind++ {
		fits := name == "" || isOfMessages(kind) || v.Processes && kind >= trace.Syncs
		if fits && kind.String() == verb {
			return kind, name
		}
	}
	return trace.Marks, when
}

// A trigger is a fault that waits for an observation.
type trigger struct {
	index int
	name  trace.Name
	text  string // instead of a name
	skip  int    // observations to let pass
	left  int    // firings
}

func (t *trigger) fits(o *trace.Observation) bool {
	switch {
	case t.text == "":
		return t.name == 0 || t.name == o.Name
	case o.Kind == trace.Logs:
		return strings.Contains(o.Message.(string), t.text)
	}
	return tree.Matches(t.text, o.Message.(string))
}

func (p *Plan) watch(index int) {
	f := &p.faults[index]
	p.outcomes[index].why = notCued
	kind, name := p.parseTrigger(f.When)
	t := trigger{index: index, skip: max(f.Nth, 1) - 1, left: max(f.Times, 1)}
	if kind == trace.Marks || isOfMessages(kind) {
		t.name = p.sim.Name(name)
	} else {
		t.text = name
	}
	p.triggers[kind] = append(arena.Of[trigger](p.sim.Arenas()).Grow(p.triggers[kind], 1), t)
	if kind == trace.Marks {
		p.sim.Await(t.name)
	}
	for _, e := range p.Stage.Nodes {
		kernel.Of(e).Watch(kind)
	}
}

// Observe lets the plan see what a node reports. The roster has seen it first.
func (p *Plan) Observe(e *kernel.Instance, o *trace.Observation) {
	if o.Kind >= trace.Halts || len(p.triggers[o.Kind]) > 0 { // Most observations end here, without a call.
		p.react(e, o)
	}
}

func (p *Plan) react(e *kernel.Instance, o *trace.Observation) {
	switch o.Kind {
	case trace.Halts:
		p.sim.At(p.sim.Now()+p.Timeout/2, kernel.RebootRank(e), p.Stage.KeepDown(e))
	case trace.Sends, trace.Receives:
		p.Stage.See(e.ID(), o.Message)
	}
	if len(p.triggers[o.Kind]) > 0 {
		p.pull(e, o)
	}
}

// pull fires the triggers that an observation completes.
func (p *Plan) pull(e *kernel.Instance, o *trace.Observation) {
	// Firing can add triggers and make observations, so it waits until the list is in order.
	triggers, due := p.triggers[o.Kind], make([]int, 0, 8)
	for i := range triggers {
		switch t := &triggers[i]; {
		case !t.fits(o) || !p.isAmong(e.ID(), p.faults[t.index].On):
		case t.skip > 0:
			t.skip--
		default:
			t.left--
			due = append(due, t.index)
		}
	}
	if len(due) == 0 {
		return
	}
	p.triggers[o.Kind] = slices.DeleteFunc(triggers, func(t trigger) bool { return t.left == 0 })
	on := cue{that: &e.Env, peer: o.Peer}
	for _, index := range due {
		p.fireInTime(index, on)
	}
}

// isAmong reports whether a node is one of those whose observations count. If none is named, all do.
func (p *Plan) isAmong(node sim.ID, who faults.Who) bool {
	leads := node == p.Roster.Latest()
	for term := range who.Terms() {
		id, _ := term.Split()
		if id == node || term == faults.Leader && leads || term == faults.Follower && !leads {
			return true
		}
	}
	return who == ""
}
