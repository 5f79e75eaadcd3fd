package faults

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// parseTrigger returns the kind of observation that a When waits for, and the mark or message type, if it names one.
func parseTrigger(when string) (kind sim.Kind, name string) {
	verb, name, _ := strings.Cut(when, " ")
	for kind := sim.Enters; kind < sim.Kinds; kind++ {
		if kind.String() == verb && (name == "" || kind == sim.Sends || kind == sim.Receives) {
			return kind, name
		}
	}
	return sim.Marks, when
}

func (v *Vocabulary) validateTrigger(f *Fault) error {
	if f.When == "" {
		if f.On != "" || f.After != 0 && !f.Then || f.Times != 0 {
			return errors.New("on, after and times need a trigger (when)")
		}
		return nil
	}
	for term := range f.On.Terms() {
		if id, _ := term.Split(); id == 0 && term != Leader && term != Follower {
			return errors.New("on takes nodes, leader or follower")
		}
	}
	if err := v.validateWho(f, f.On, false); err != nil {
		return err
	}
	kind, name := parseTrigger(f.When)
	if kind != sim.Marks {
		return v.validateMessage(name)
	}
	if name == "" || len(v.Marks) == 0 || slices.Contains(v.Marks, name) {
		return nil
	}
	valid := slices.Clone(v.Marks)
	for kind := sim.Enters; kind < sim.Kinds; kind++ {
		valid = append(valid, kind.String())
	}
	return text.Unknown("trigger", name, valid)
}

// A trigger is a fault that waits for an observation.
type trigger struct {
	index int
	name  sim.Name
	skip  int32 // observations to let pass
	left  int32 // firings
}

func (p *Plan) watch(index int) {
	f := &p.faults[index]
	p.outcomes[index].why = notCued
	kind, name := parseTrigger(f.When)
	count := func(n int) int32 { return int32(min(max(n, 1), math.MaxInt32)) }
	p.triggers[kind] = append(sim.ArenaOf[trigger](p.Sim).Grow(p.triggers[kind], 1), trigger{index, p.Sim.Name(name), count(f.Nth) - 1, count(f.Times)})
	for _, e := range p.nodes {
		e.Watch(kind)
	}
}

// Observe lets the plan see what a node reports.
func (p *Plan) Observe(e *sim.Env, o *sim.Observation) {
	switch o.Kind {
	case sim.Leads:
		if o.Args[0] >= p.epoch {
			if p.led && e.ID() != p.leader {
				p.former = p.leader
			}
			p.leader, p.epoch, p.led = e.ID(), o.Args[0], true
		}
	case sim.Reconfigures:
		p.voters[e.ID()] = sim.NodeSet(o.Args[0])
	case sim.Halts:
		p.Sim.At(p.Sim.Now()+p.Timeout/2, startRank+1+uint32(e.Index()), p.keepDown(e))
	case sim.Sends, sim.Receives:
		if p.remembers && p.Byzantine.Has(e.ID()) {
			p.remember(o.Message)
		}
	}
	if len(p.triggers[o.Kind]) > 0 {
		p.pull(e, o)
	}
}

// pull fires the triggers that an observation completes.
func (p *Plan) pull(e *sim.Env, o *sim.Observation) {
	// Firing can add triggers and make observations, so it waits until the list is in order.
	triggers, due := p.triggers[o.Kind], make([]int, 0, 8)
	for i := range triggers {
		switch t := &triggers[i]; {
		case t.name != 0 && t.name != o.Name || !p.isAmong(e, p.faults[t.index].On):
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
	peer := o.Peer
	for _, index := range due {
		p.cue(index, e, peer)
	}
}

// cue fires a fault whose moment has come, once its After has passed.
func (p *Plan) cue(index int, that *sim.Env, peer sim.ID) {
	if after := p.faults[index].After; after > 0 {
		p.outcomes[index].why = tooLate
		p.Sim.At(p.Sim.Now()+after, uint32(2*index), func() { p.fire(index, that, peer) })
	} else {
		p.fire(index, that, peer)
	}
}

func (p *Plan) isAmong(e *sim.Env, who Who) bool {
	for term := range who.Terms() {
		id, _ := term.Split()
		if id == e.ID() || term == Leader && e.ID() == p.leader || term == Follower && e.ID() != p.leader {
			return true
		}
	}
	return who == ""
}
