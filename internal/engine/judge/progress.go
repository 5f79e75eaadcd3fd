package judge

import (
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Progress follows how far each honest node has come, for judging the calm phase.
type Progress struct {
	positions []uint64 // by ID
	highest   uint64
}

// NewProgress returns a follower of so many nodes.
func NewProgress(nodes int) *Progress { return &Progress{positions: make([]uint64, nodes+1)} }

// Observe takes note of what an honest node reports.
func (p *Progress) Observe(node sim.ID, o *trace.Observation) {
	switch o.Kind {
	case trace.Commits, trace.Applies, trace.Restores, trace.HasState:
		p.positions[node] = max(p.positions[node], o.Args[0])
		p.highest = max(p.highest, o.Args[0])
	case trace.Crashes:
		p.positions[node] = 0
	}
}

// Highest returns the highest index that any node has reached.
func (p *Progress) Highest() uint64 { return p.highest }

// Position returns the index that a node has reached since it last started.
func (p *Progress) Position(node sim.ID) uint64 { return p.positions[node] }

// Behind returns those of some nodes that have not reached an index.
func (p *Progress) Behind(among sim.NodeSet, index uint64) (behind sim.NodeSet) {
	for id := range among.All() {
		if p.positions[id] < index {
			behind |= sim.SetOf(id)
		}
	}
	return behind
}
