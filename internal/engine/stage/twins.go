package stage

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// A split is how the network is divided between two twins. The latest division in force decides it,
// and with none the second copy hears nothing.
type split struct {
	first, second []*sim.Env // one instance each
	inForce       []*division
	heal          func()
}

// A division gives a side to the second copy, and the rest to the first. With no side, both talk to all.
type division struct{ side []*sim.Env }

func (s *Stage) hideCopies() {
	for _, e := range s.Nodes {
		if !kernel.Of(e).IsCopy() {
			continue
		}
		if s.splits == nil {
			s.splits = map[sim.ID]*split{}
		}
		twins := &split{first: []*sim.Env{s.Nodes[e.ID()-1]}, second: []*sim.Env{e}}
		twins.heal = s.cutFor(twins)
		s.splits[e.ID()] = twins
	}
}

// Divide lets the second copy of a node talk to a side, and the first to the rest, until end is called.
// It returns that copy, or nil if the node has none.
func (s *Stage) Divide(node sim.ID, side []*sim.Env) (second *sim.Env, end func()) {
	twins, d := s.splits[node], &division{side}
	if twins == nil {
		return nil, nil
	}
	twins.inForce = append(twins.inForce, d)
	s.cutAnew(twins)
	return twins.second[0], func() {
		twins.inForce = slices.DeleteFunc(twins.inForce, func(other *division) bool { return other == d })
		s.cutAnew(twins)
	}
}

func (s *Stage) cutAnew(twins *split) {
	twins.heal()
	twins.heal = s.cutFor(twins)
}

func (s *Stage) cutFor(twins *split) (heal func()) {
	everyone := s.Sim.Envs()
	if len(twins.inForce) == 0 {
		return s.Sever(twins.second, everyone)
	}
	latest := twins.inForce[len(twins.inForce)-1]
	if latest.side == nil {
		return func() {}
	}
	// Second copies talk to each other, and so do first copies: faulty nodes collude.
	side := slices.DeleteFunc(slices.Clone(everyone), func(e *sim.Env) bool {
		if s.splits[e.ID()] != nil {
			return !kernel.Of(e).IsCopy()
		}
		return !slices.Contains(latest.side, e)
	})
	return Both(s.Sever(twins.first, side), s.Sever(twins.second, Except(everyone, side)))
}
