package faults

import (
	"fmt"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults that cut links. Clients reach every node unless the fault names them.

var partitionKinds = []*Kind{isolate, partition, cut, oneWay, bridge, flap}

// apart returns one end of some links without the other end, if that is a single node, which has no link to itself.
func apart(end, other []*sim.Env) []*sim.Env {
	if len(other) == 1 && len(end) > 1 {
		return stage.Except(end, other)
	}
	return end
}

const noTraffic = "no message would have come over those links"

// separate cuts the links between two groups both ways, as the whole effect of an action.
func (a *Action) separate(one, other []*sim.Env) (heal func()) {
	sent := grows(func() int { return a.stage().Exchanged(one, other) })
	oneRuns, otherRuns := anyRuns(one), anyRuns(other)
	a.IdleUnless(func() bool { return sent() && oneRuns() && otherRuns() }, noTraffic)
	return a.stage().Sever(one, other)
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
	verb, _, _ := strings.Cut(f.When, " ")
	if onMessage := verb == trace.Sends.String() || verb == trace.Receives.String(); onMessage && d.Rand.OneIn(2) {
		f.To = Peer
	}
	if d.Rand.OneIn(2) {
		f.From, f.To = f.To, f.From
	}
	return f.From != f.To
}

var isolate = &Kind{
	Name: "isolate", Doc: "cut a node off from every other node",
	Needs: KeyNode, Takes: KeyFor, Weight: 6, Whole: true, Untimely: true,
	Draw:  func(d *Draw, f *Fault) bool { return drawVictim(d, f) && d.Nodes > 1 },
	Start: func(a *Action) func() { return a.separate(a.Node, a.Nodes()) },
	Tell:  tell("is cut off from the other nodes", "are each cut off from the other nodes"),
}

var partition = &Kind{
	Name: "partition", Doc: "split the nodes in two; clients named in the side reach only it",
	Needs: KeySide, Takes: KeyFor, Weight: 4, Whole: true, Untimely: true, Draw: drawSide,
	Start: func(a *Action) func() { return a.separate(a.Side, stage.Except(a.Nodes(), a.Side)) },
	Plainer: func(f Fault) (isolations []Fault) {
		for node := range f.Side.Terms() {
			one := f
			one.Do = isolate.Name
			one.Node = node
			one.Side = ""
			isolations = append(isolations, one)
		}
		return isolations
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("the network splits: %s | %s", list(a.Side), list(stage.Except(a.Nodes(), a.Side)))
	},
}

// asPartition returns the steady, complete split along the same line.
func asPartition(f Fault) []Fault {
	f.Do = partition.Name
	f.Node = ""
	f.Every = 0
	return []Fault{f}
}

var cut = &Kind{
	Name: "cut", Doc: "cut the links between some nodes or clients and others, both ways",
	Needs: KeyFrom | KeyTo, Takes: KeyFor, Untimely: true, Draw: drawPair,
	Start: func(a *Action) func() { return a.separate(a.From, a.To) },
	Tell: func(a *Action) string {
		return fmt.Sprintf("the link between %s and %s is cut", list(apart(a.From, a.To)), list(apart(a.To, a.From)))
	},
}

var oneWay = &Kind{
	Name: "one-way", Doc: "cut links in one direction only",
	Needs: KeyFrom | KeyTo, Takes: KeyFor, Untimely: true, Draw: drawPair,
	Start: func(a *Action) func() {
		sent, heard := grows(func() int { return a.stage().Network.Traffic(a.From, a.To) }), anyRuns(a.To)
		a.IdleUnless(func() bool { return sent() && heard() }, noTraffic)
		return a.stage().Network.Cut(a.From, a.To)
	},
	Tell: func(a *Action) string {
		return fmt.Sprintf("nothing from %s reaches %s", list(apart(a.From, a.To)), list(apart(a.To, a.From)))
	},
}

var bridge = &Kind{
	Name: "bridge", Doc: "split the nodes in two, with one node that reaches both sides",
	Needs: KeyNode | KeySide, Takes: KeyFor, Weight: 1, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = sim.Pick(d.Rand, Follower, d.AnyNode())
		return drawSide(d, f) && d.Nodes > 2
	},
	Start: func(a *Action) func() {
		return a.separate(stage.Except(a.Side, a.Node), stage.Except(a.Nodes(), a.Side, a.Node))
	},
	Plainer: asPartition,
	Tell: func(a *Action) string {
		return fmt.Sprintf("the network splits: %s | %s, and only %s reaches both",
			list(stage.Except(a.Side, a.Node)), list(stage.Except(a.Nodes(), a.Side, a.Node)), list(a.Node))
	},
}

var flap = &Kind{
	Name: "flap", Doc: "a partition that comes and goes",
	Needs: KeySide | KeyEvery, Takes: KeyFor, Weight: 1, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Every = d.Span(20*sim.Percent, 300*sim.Percent)
		f.For = f.Every * sim.Pick[time.Duration](d.Rand, 3, 5, 7)
		return drawSide(d, f)
	},
	Start: func(a *Action) func() {
		f := &flapping{action: a, rest: stage.Except(a.Nodes(), a.Side)}
		a.IdleUnless(f.hasStruck, noTraffic)
		f.toggle()
		return f.stop
	},
	Plainer: asPartition,
	Tell: func(a *Action) string {
		return fmt.Sprintf("%s, on and off every %s", partition.Tell(a), sim.FormatDuration(a.Fault.Every))
	},
}

// A flapping partition is one that is in force for a period, and then not for the next.
type flapping struct {
	action  *Action
	heal    func() // nil while the links work
	stopped bool

	rest   []*sim.Env // the other side
	before int        // the traffic between the sides when they were last cut
	struck bool       // a message was stopped in an earlier period
}

func (f *flapping) traffic() int { return f.action.stage().Exchanged(f.action.Side, f.rest) }

func (f *flapping) hasStruck() bool { return f.struck || f.heal != nil && f.traffic() > f.before }

func (f *flapping) toggle() {
	a := f.action
	switch {
	case f.stopped:
		return
	case f.heal == nil:
		f.before, f.heal = f.traffic(), a.stage().Sever(a.Side, f.rest)
	default:
		f.struck = f.hasStruck()
		f.heal()
		f.heal = nil
	}
	a.stage().Sim.At(a.Now()+a.Fault.Every, kernel.StartRank(a.stage().Index), f.toggle)
}

func (f *flapping) stop() {
	f.stopped = true
	if f.heal != nil {
		f.heal()
	}
}
