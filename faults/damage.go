package faults

import (
	"cmp"
	"slices"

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

// Victims returns how many of so many nodes the fault would cost at most, if it never ended.
func (f *Fault) Victims(nodes int) int {
	count := func(who Who) (n int) {
		for term := range who.Terms() {
			if term == All || term == Others || term == Clients {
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

func (a *Action) leaveDamage() {
	if a.kind.Byzantine {
		return
	}
	near, far := setOf(a.From), setOf(a.To)
	if far != 0 && far.Len() < near.Len() { // A link needs only one of its ends to be given up.
		near, far = far, near
	}
	lost := setOf(a.Node) | setOf(a.Side) | near
	if lost == 0 || slices.ContainsFunc(a.Side, isClient) || slices.ContainsFunc(a.From, isClient) {
		lost, a.damage.Clients = sim.FirstNodes(a.Nodes), true
	}
	a.damage.Lost |= lost
	a.damage.Fitful = a.damage.Fitful || (a.kind.Needs|a.kind.Takes)&(KeyEvery|KeyMessage|KeyBy|KeyRate) != 0 || a.kind == diskError
	if a.kind.Whole {
		return
	}
	a.damage.Links = true
	a.damage.Touched |= far
	if a.To == nil {
		a.damage.Touched = sim.FirstNodes(a.Nodes)
	}
	if a.kind.Takes&KeyMessage != 0 && a.To == nil || slices.ContainsFunc(a.To, isClient) {
		a.damage.Clients = true
	}
}

func isClient(e *sim.Env) bool { return e.ID().IsClient() }
