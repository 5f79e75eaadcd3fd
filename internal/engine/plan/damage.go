package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

// Damage is what the calm phase does not heal.
type Damage struct {
	Lost    sim.NodeSet // cannot be counted on for a quorum
	Touched sim.NodeSet // may miss messages from a lost node
	Links   bool        // some lost node is still partly connected
	Fitful  bool        // some lost node comes and goes, or is only slow
	Clients bool        // a leader may be kept from answering its clients
}

// Victims returns how many of so many nodes a fault would cost at most, if it never ended.
func Victims(f *faults.Fault, nodes int) int {
	count := func(who faults.Who) (n int) {
		for term := range who.Terms() {
			if term == faults.All || term == faults.Others || term == faults.Clients {
				return nodes
			}
			n++
		}
		return n
	}
	if aimed := count(f.Node.And(f.Side)); aimed > 0 {
		return aimed
	}
	// A link needs only one of its ends to be given up.
	return min(cmp.Or(count(f.From), nodes), cmp.Or(count(f.To), nodes))
}

// Damage returns what the faults that never end have cost the cluster so far. One that has changed nothing yet
// costs nothing, and nor do those that together slow each message and sync by no more than the slack.
func (p *Plan) Damage(slack time.Duration) (d Damage) {
	for _, a := range p.inForce {
		// Nothing is expected of a Byzantine node anyway.
		if a.Fault.For != sim.Forever || a.kind.Byzantine || !a.settle() {
			continue
		}
		if a.kind.Slows != nil && a.kind.Slows(&a.Fault) <= slack {
			slack -= a.kind.Slows(&a.Fault)
			continue
		}
		d.add(a, sim.FirstNodes(p.Nodes))
	}
	return d
}

func (d *Damage) add(a *action, everyone sim.NodeSet) {
	// A link needs only one of its ends to be given up: the smaller.
	near, far := faults.SetOf(a.From), faults.SetOf(a.To)
	if far != 0 && far.Len() < near.Len() {
		near, far = far, near
	}
	lost := faults.SetOf(a.Node) | faults.SetOf(a.Side) | near
	if lost == 0 || slices.ContainsFunc(a.Side, isClient) || slices.ContainsFunc(a.From, isClient) {
		lost, d.Clients = everyone, true
	}
	d.Lost |= lost
	d.Fitful = d.Fitful || isFitful(a.kind)
	if a.kind.Whole {
		return
	}
	d.Links = true
	d.Touched |= far
	if a.To == nil {
		d.Touched = everyone
	}
	toAnyone := a.To == nil && a.kind.Takes&faults.KeyMessage != 0
	d.Clients = d.Clients || toAnyone || slices.ContainsFunc(a.To, isClient)
}

// isFitful reports whether a kind lets its node come and go, or only slows it: it has a period, a rate or a delay,
// or picks among messages, or says so.
func isFitful(k *faults.Kind) bool {
	return k.Fitful || (k.Needs|k.Takes)&(faults.KeyEvery|faults.KeyMessage|faults.KeyBy|faults.KeyRate) != 0
}
