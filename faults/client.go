package faults

import (
	"github.com/quorumsim/quorumsim/sim"
)

// Not a fault, but aimed like one: a request that arrives at the worst moment.

var clientKinds = []*Kind{request}

var request = &Kind{
	Name: "request", Doc: "make an idle client send its next drawn operation to a node at this moment",
	Needs: KeyNode, Hows: []string{"read", "write"}, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = d.Victim(f)
		f.How = sim.Pick(d.Rand, "read", "write")
		return f.Cued() // At a random time it would be one more drawn operation.
	},
	Start: func(a *Action) func() {
		if !a.stage().Prompt(a.Node[0].ID(), a.Fault.How != "write") {
			a.Idle("no client was free, with an operation left to draw")
		}
		return nil
	},
	Tell: func(a *Action) string {
		if a.stage().OwnClients {
			return "a client is told to begin its next operation"
		}
		return "a client turns to " + list(a.Node[:1])
	},
}
