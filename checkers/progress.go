package checkers

import (
	"github.com/quorumsim/quorumsim/sim"
)

// Progress follows where each honest node stands, for judging the calm phase.
type Progress struct {
	nodes   []standing // by ID
	highest uint64     // index that any node has reported
	leader  sim.ID     // of the highest epoch
	epoch   uint64
}

type standing struct {
	position                   uint64
	voters, outgoing, learners sim.NodeSet
}

// NewProgress returns a follower of so many nodes, of which the first voters form the first configuration.
func NewProgress(nodes, voters int) *Progress {
	p := &Progress{nodes: make([]standing, nodes+1), leader: 1}
	for id := 1; id <= voters; id++ {
		p.nodes[id].voters = sim.FirstNodes(voters)
	}
	return p
}

// Observe takes note of what an honest node reports.
func (p *Progress) Observe(node sim.ID, o *sim.Observation) {
	s := &p.nodes[node]
	switch o.Kind {
	case sim.Commits, sim.Applies, sim.Restores, sim.HasState:
		s.position = max(s.position, o.Args[0])
		p.highest = max(p.highest, s.position)
	case sim.Crashes:
		s.position = 0
	case sim.Leads:
		if o.Args[0] >= p.epoch {
			p.leader, p.epoch = node, o.Args[0]
		}
	case sim.Reconfigures:
		s.voters, s.outgoing, s.learners = sim.NodeSet(o.Args[0]), sim.NodeSet(o.Args[1]), sim.NodeSet(o.Args[2])
	}
}

// Quorate reports whether the sound nodes hold a quorum of every configuration that is in force on any node.
func (p *Progress) Quorate(sound sim.NodeSet, quorum func(voters int) int) bool {
	for _, s := range p.nodes {
		for _, voters := range [...]sim.NodeSet{s.voters, s.outgoing} {
			if voters != 0 && (voters&sound).Len() < quorum(voters.Len()) {
				return false
			}
		}
	}
	return true
}

// Highest returns the highest index that any node has reached.
func (p *Progress) Highest() uint64 { return p.highest }

// Position returns the index that a node has reached since it last started.
func (p *Progress) Position(node sim.ID) uint64 { return p.nodes[node].position }

// Behind returns those of some nodes that belong to the latest leader's configuration and have not reached an index.
func (p *Progress) Behind(among sim.NodeSet, index uint64) (behind sim.NodeSet) {
	leader := &p.nodes[p.leader]
	for id := range (among & (leader.voters | leader.learners)).All() {
		if int(id) < len(p.nodes) && p.nodes[id].position < index {
			behind |= sim.SetOf(id)
		}
	}
	return behind
}
