package generate

import (
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/sim"
)

// drawClients draws how the clients behave. They draw their operations themselves, during the run.
func (d *draft) drawClients() {
	w, r := &d.s.Workload, d.Rand
	count := clientCount.pick(r)
	w.Keys = keyCount.pick(r)
	w.Reads = percent(readShare.pick(r))
	w.Roam = percent(roamShare.pick(r))
	w.Think = sim.Range{Max: d.percentOfTimeout(longestThink.pick(r))}
	w.Timeout = min(d.percentOfTimeout(clientTimeout.pick(r)), clients.MaxTimeout)
	w.Attempts = clientAttempts.pick(r)
	if d.model.Outstanding > 1 && pipelining.comesUp(r) {
		most := min(d.model.Outstanding, mostOutstanding)
		w.Outstanding = 2 + r.IntN(most-1) // from two to most
	}
	d.setClients(count)
}

// setClients sets the number of clients, and gives them enough operations to last until the calm phase.
func (d *draft) setClients(drawn int) {
	w := &d.s.Workload
	w.Clients = drawn
	if d.fixed.Clients != 0 {
		w.Clients = d.fixed.Clients
	}
	// A client's mean wait is half its longest.
	each := int(2*d.s.Calm/w.Think.Max) + extraOperations
	w.Operations = min(w.Clients*each, clients.MaxOperations)
}
