package shrink

import (
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Nodes and clients are numbered without gaps, so when one is removed the last takes its number.

func removeClient(s *scenario.Scenario, client sim.ID) {
	last := sim.ClientID(s.Workload.Clients)
	s.Workload.Clients--
	renaming{gone: client, from: last, to: client}.apply(s)
}

func removeNode(s *scenario.Scenario, node sim.ID) {
	lastVoter, lastSpare := sim.ID(s.Nodes), sim.ID(s.Nodes+s.Spares)
	if node > lastVoter {
		s.Spares--
		renaming{gone: node, from: lastSpare, to: node}.apply(s)
		return
	}
	s.Nodes--
	renaming{gone: node, from: lastVoter, to: node}.apply(s)
	renaming{from: lastSpare, to: lastVoter}.apply(s) // Spares are numbered after the voters.
}

// A renaming removes every mention of one address, and changes another. Either may be zero, for none.
type renaming struct{ gone, from, to sim.ID }

// apply also removes the faults, links and operations that were only about the address that is gone.
func (r renaming) apply(s *scenario.Scenario) {
	s.Byzantine = r.who(s.Byzantine)
	s.Faults = editAndFilter(s.Faults, r.fault)
	s.Network.Links = editAndFilter(s.Network.Links, func(l *network.Link) bool { return r.id(&l.From) && r.id(&l.To) })
	s.Workload.List = editAndFilter(s.Workload.List, func(op *workload.Op) bool {
		r.id(&op.To) // Without its node, the operation goes to any.
		return r.id(&op.Client)
	})
}

// id renames an address, and reports whether it is still there.
func (r renaming) id(id *sim.ID) bool {
	switch {
	case r.gone != 0 && *id == r.gone:
		*id = 0
		return false
	case *id == r.from:
		*id = r.to
	}
	return true
}

// fault renames all that a fault names, and reports whether each of its aims is left with somebody.
func (r renaming) fault(f *faults.Fault) bool {
	aims := plan.Aims(f)
	for _, who := range append(aims[:], &f.On) {
		if *who == "" {
			continue
		}
		*who = r.who(*who)
		if *who == "" {
			return false
		}
	}
	return true
}

func (r renaming) who(who faults.Who) (renamed faults.Who) {
	for term := range who.Terms() {
		id, twin := term.Split()
		switch id {
		case 0: // a role
			renamed = renamed.And(term)
		case r.gone:
		case r.from:
			renamed = renamed.And(faults.Name(r.to) + faults.Who(twin))
		default:
			renamed = renamed.And(term)
		}
	}
	return renamed
}

// editAndFilter returns the items for which edit, which may change them, reports true.
func editAndFilter[T any](items []T, edit func(*T) bool) []T {
	kept := items[:0]
	for i := range items {
		if edit(&items[i]) {
			kept = append(kept, items[i])
		}
	}
	return kept
}
