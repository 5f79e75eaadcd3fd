package faults

import (
	"fmt"

	"github.com/quorumsim/quorumsim/sim"
)

// Twins are two unmodified copies of one Byzantine node, with its name and keys but their own disks and streams
// (Bano and others, "Twins: BFT Systems Made Robust"). Each sees a part of the network, so together they equivocate,
// forget and vote twice, whatever the protocol. The second copy hears nothing while no twin fault is in force.

var twin = &Kind{
	Name: "twin", Doc: "let a second copy of the node talk to the side, and the first to the rest; with no side, both to all",
	Needs: KeyNode, Takes: KeySide | KeyFor, Weight: 7, Byzantine: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = d.Some(d.Byzantine)
		if !d.Rand.OneIn(4) {
			f.Node = nameAll(d.Byzantine) // Faulty nodes do the most harm together.
		}
		if !d.Rand.OneIn(5) {
			f.Side = d.Some(sim.FirstNodes(d.Nodes) &^ d.Byzantine).And(d.SomeClients())
		}
		return true
	},
	Start: func(a *Action) func() {
		var undos []func()
		var twins []*sim.Env
		for id := range SetOf(a.Node).All() {
			if second, end := a.stage().Divide(id, a.Side); second != nil {
				undos = append(undos, end)
				twins = append(twins, second)
			}
		}
		audience := a.Side
		if audience == nil {
			audience = a.stage().Sim.Envs()
		}
		traffic := func() int { return a.stage().Exchanged(twins, audience) }
		a.IdleUnless(grows(traffic), "no message passed between the twin and its side")
		return all(undos)
	},
	Tell: func(a *Action) string {
		who := tell("runs", "each run")(a)
		if a.Side == nil {
			return who + " as twins, a and b, who both talk to everyone"
		}
		return fmt.Sprintf("%s as twins: b talks to %s, and a to the rest", who, list(a.Side))
	},
}
