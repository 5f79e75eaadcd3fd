package faults

import (
	"fmt"
	"strings"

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

// drawSide picks one side of a split: any nodes, or a victim with too few followers for a majority, or only just enough.
func drawSide(d *Draw, f *Fault) bool {
	if !f.Cued() && d.Rand.OneIn(2) {
		f.Side = d.Some(sim.FirstNodes(d.Nodes))
	} else {
		f.Side = d.Victim(f)
		for range d.Rand.IntN((d.Nodes + 1) / 2) {
			f.Side = f.Side.And(Follower)
		}
	}
	if d.Rand.OneIn(3) { // Clients that are stuck with that side get its stale answers.
		f.Side = f.Side.And(d.SomeClients())
	}
	return d.Nodes > 1
}

// drawPair aims at the links from one node to one or all others, or back.
func drawPair(d *Draw, f *Fault) bool {
	f.From = d.Victim(f)
	f.To = sim.Pick(d.Rand, All, Follower, d.AnyNode())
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
		sent := grows(func() int { return a.stage().Network.Traffic(a.From, a.To) })
		heard := anyRuns(a.To)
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
