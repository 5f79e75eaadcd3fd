package faults

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// Faults that cut links. Clients reach every node unless the fault names them.

// except returns the instances among some that are in none of the groups.
func except(among []*sim.Env, groups ...[]*sim.Env) []*sim.Env {
	return slices.DeleteFunc(slices.Clone(among), func(e *sim.Env) bool {
		return slices.ContainsFunc(groups, func(group []*sim.Env) bool { return slices.Contains(group, e) })
	})
}

// apart returns one end of some links without the other end, if that is a single node, which has no link to itself.
func apart(end, other []*sim.Env) []*sim.Env {
	if len(other) == 1 && len(end) > 1 {
		return except(end, other)
	}
	return end
}

func (p *Plan) sever(one, other []*sim.Env) (heal func()) {
	there, back := p.Network.Cut(one, other), p.Network.Cut(other, one)
	return func() { there(); back() }
}

const noTraffic = "no message was sent over those links"

// exchanged returns how many messages two groups have sent each other.
func (p *Plan) exchanged(one, other []*sim.Env) int {
	return p.Network.Traffic(one, other) + p.Network.Traffic(other, one)
}

// separate is sever as the whole effect of an action.
func (a *Action) separate(one, other []*sim.Env) (heal func()) {
	a.IdleUnless(grows(func() int { return a.exchanged(one, other) }), noTraffic)
	return a.sever(one, other)
}

func drawSide(d *Draw, f *Fault) bool {
	if !f.Cued() && d.Rand.OneIn(2) {
		f.Side = d.Some(sim.FirstNodes(d.Nodes))
	} else {
		f.Side = d.Victim(f)
		for range d.Rand.IntN((d.Nodes + 1) / 2) {
			f.Side = f.Side.And(Follower)
		}
	}
	if d.Rand.OneIn(3) {
		f.Side = f.Side.And(d.SomeClients())
	}
	return d.Nodes > 1
}

// drawPair aims at the links from one node to one or all others, or back.
func drawPair(d *Draw, f *Fault) bool {
	f.From, f.To = d.Victim(f), sim.Pick(d.Rand, All, Follower, d.AnyNode())
	if kind, _ := parseTrigger(f.When); (kind == sim.Sends || kind == sim.Receives) && d.Rand.OneIn(2) {
		f.To = Peer
	}
	if d.Rand.OneIn(2) {
		f.From, f.To = f.To, f.From
	}
	return f.From != f.To
}

var isolate = &Kind{
	Name: "isolate", Doc: "cut a node off from every other node",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, Whole: true,
	Draw:  func(d *Draw, f *Fault) bool { return drawVictim(d, f) && d.Nodes > 1 },
	Start: func(a *Action) func() { return a.separate(a.Node, a.nodes) },
	Tell:  tell("is cut off from the other nodes", "are each cut off from the other nodes"),
}

var partition = &Kind{
	Name: "partition", Doc: "split the nodes in two; clients named in the side reach only it",
	Needs: KeySide, Takes: KeyFor, Weight: 4, Whole: true, Draw: drawSide,
	Start: func(a *Action) func() { return a.separate(a.Side, except(a.nodes, a.Side)) },
	Tell: func(a *Action) string {
		return fmt.Sprintf("the network splits: %s | %s", list(a.Side), list(except(a.nodes, a.Side)))
	},
}

var cut = &Kind{
	Name: "cut", Doc: "cut the links between some nodes or clients and others, both ways",
	Needs: KeyFrom | KeyTo, Takes: KeyFor, Draw: drawPair,
	Start: func(a *Action) func() { return a.separate(a.From, a.To) },
	Tell: func(a *Action) string {
		return fmt.Sprintf("the link between %s and %s is cut", list(apart(a.From, a.To)), list(apart(a.To, a.From)))
	},
}

var oneWay = &Kind{
	Name: "one-way", Doc: "cut links in one direction only",
	Needs: KeyFrom | KeyTo, Takes: KeyFor, Draw: drawPair,
	Start: func(a *Action) func() {
		a.IdleUnless(grows(func() int { return a.Network.Traffic(a.From, a.To) }), noTraffic)
		return a.Network.Cut(a.From, a.To)
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("nothing from %s reaches %s", list(apart(a.From, a.To)), list(apart(a.To, a.From)))
	},
}

var bridge = &Kind{
	Name: "bridge", Doc: "split the nodes in two, with one node that reaches both sides",
	Needs: KeyNode | KeySide, Takes: KeyFor, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = sim.Pick(d.Rand, Follower, d.AnyNode())
		return drawSide(d, f) && d.Nodes > 2
	},
	Start: func(a *Action) func() { return a.separate(except(a.Side, a.Node), except(a.nodes, a.Side, a.Node)) },
	Tell: func(a *Action) string {
		return fmt.Sprintf("the network splits: %s | %s, and only %s reaches both",
			list(except(a.Side, a.Node)), list(except(a.nodes, a.Side, a.Node)), list(a.Node))
	},
}

var flap = &Kind{
	Name: "flap", Doc: "a partition that comes and goes",
	Needs: KeySide | KeyEvery, Takes: KeyFor, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		f.Every = d.Span(20*sim.Percent, 300*sim.Percent)
		f.For = f.Every * sim.Pick[time.Duration](d.Rand, 3, 5, 7)
		return drawSide(d, f)
	},
	Start: func(a *Action) func() {
		f := &flapping{action: a}
		f.toggle()
		return f.stop
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("%s, on and off every %s", partition.Tell(a), sim.FormatDuration(a.Fault.Every))
	},
}

// A flapping partition is one that is in force for a period, and then not for the next.
type flapping struct {
	action  *Action
	heal    func() // nil while the links work
	stopped bool
}

func (f *flapping) toggle() {
	a := f.action
	switch {
	case f.stopped:
		return
	case f.heal == nil:
		f.heal = partition.Start(a)
	default:
		if !a.settle() {
			a.Idle(noTraffic) // What is sent from now on gets through.
		}
		f.heal()
		f.heal = nil
	}
	a.Sim.At(a.Sim.Now()+a.Fault.Every, uint32(2*a.index), f.toggle)
}

func (f *flapping) stop() {
	f.stopped = true
	if f.heal != nil {
		f.heal()
	}
}
