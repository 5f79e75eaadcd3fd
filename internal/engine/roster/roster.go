// Package roster knows who leads and who belongs to the cluster, from what nodes report.
// Faults, the calm phase, coverage, scripted tests and latency studies all ask it, and so agree.
//
// There are two senses of "the leader". The latest leader last led the highest epoch, whatever has become of it
// since: it is there to aim at even during an election. An acting leader still believes that it leads.
package roster

import (
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A Roster follows the nodes of one run.
type Roster struct {
	nodes          []node // by ID
	reigns         int    // reports of leadership so far
	latest, former sim.ID
	highest        uint64 // epoch that any has led
}

type node struct {
	Members
	epoch  uint64 // that it led last
	reign  int    // which report that was, from 1; zero if it has never led
	acting bool
}

// Members is a configuration. Outgoing is empty unless it is joint.
type Members struct{ Voters, Outgoing, Learners sim.NodeSet }

// New returns the roster of so many nodes, of which the first few are the voters of the first configuration.
func New(nodes, voters int) *Roster {
	r := &Roster{nodes: make([]node, nodes+1)}
	for id := 1; id <= voters; id++ {
		r.nodes[id].Voters = sim.FirstNodes(voters)
	}
	return r
}

// Observe takes note of what a node reports.
func (r *Roster) Observe(id sim.ID, o *trace.Observation) {
	n := &r.nodes[id]
	switch o.Kind {
	case trace.Leads:
		r.leads(id, o.Args[0])
	case trace.Enters:
		n.acting = n.acting && o.Args[0] <= n.epoch
	case trace.StopsLeading, trace.Crashes:
		n.acting = false
	case trace.Reconfigures:
		n.Members = Members{sim.NodeSet(o.Args[0]), sim.NodeSet(o.Args[1]), sim.NodeSet(o.Args[2])}
	}
}

func (r *Roster) leads(id sim.ID, epoch uint64) {
	if epoch >= r.highest {
		if id != r.latest {
			r.former = r.latest
		}
		r.latest, r.highest = id, epoch
	}
	r.reigns++
	n := &r.nodes[id]
	n.epoch, n.reign, n.acting = epoch, r.reigns, true
}

// Latest returns the node that last led the highest epoch, or n1 if none has led.
func (r *Roster) Latest() sim.ID { return max(r.latest, 1) }

// Former returns the node that was the latest leader before it, or zero if the leader has never changed.
func (r *Roster) Former() sim.ID { return r.former }

// LatestAmong is Latest for some nodes only, such as the honest ones.
func (r *Roster) LatestAmong(nodes sim.NodeSet) sim.ID {
	if nodes.Has(r.Latest()) {
		return r.Latest()
	}
	return max(r.highestOf(nodes, func(n *node) bool { return n.reign > 0 }), 1)
}

// Acting returns the one of some nodes that believes it leads the highest epoch, and that epoch; or zero if none does.
// A leader that is cut off counts until it learns that it is deposed, or another takes over.
func (r *Roster) Acting(among sim.NodeSet) (leader sim.ID, epoch uint64) {
	leader = r.highestOf(among, func(n *node) bool { return n.acting })
	return leader, r.nodes[leader].epoch
}

func (r *Roster) highestOf(nodes sim.NodeSet, counts func(*node) bool) (leader sim.ID) {
	for id := range nodes.All() {
		n, best := &r.nodes[id], &r.nodes[leader]
		if counts(n) && (n.epoch > best.epoch || n.epoch == best.epoch && n.reign > best.reign) {
			leader = id
		}
	}
	return leader
}

// Members returns the configuration that a node last reported.
func (r *Roster) Members(id sim.ID) Members { return r.nodes[id].Members }

// Quorate reports whether the sound nodes hold a quorum of every configuration that is in force on an honest one.
func (r *Roster) Quorate(honest, sound sim.NodeSet, quorum func(voters int) int) bool {
	for id := range honest.All() {
		m := r.Members(id)
		for _, voters := range [...]sim.NodeSet{m.Voters, m.Outgoing} {
			if voters != 0 && (voters&sound).Len() < quorum(voters.Len()) {
				return false
			}
		}
	}
	return true
}
