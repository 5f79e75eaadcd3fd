package plan

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// parseTrigger returns the kind of observation that a When waits for, and the mark or message type, if it names one.
func parseTrigger(when string) (kind trace.Kind, name string) {
	verb, name, _ := strings.Cut(when, " ")
	for kind := trace.Enters; kind < trace.Kinds; kind++ {
		fits := name == "" || kind == trace.Sends || kind == trace.Receives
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
	skip  int // observations to let pass
	left  int // firings
}

func (p *Plan) watch(index int) {
	f := &p.faults[index]
	p.outcomes[index].why = notCued
	kind, name := parseTrigger(f.When)
	t := trigger{index: index, name: p.sim.Name(name), skip: max(f.Nth, 1) - 1, left: max(f.Times, 1)}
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
		case t.name != 0 && t.name != o.Name || !p.isAmong(e.ID(), p.faults[t.index].On):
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
