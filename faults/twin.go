package faults

import (
	"fmt"
	"slices"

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
			f.Node = Name(slices.Collect(d.Byzantine.All())...)
		}
		if !d.Rand.OneIn(5) {
			f.Side = d.Some(sim.FirstNodes(d.Nodes) &^ d.Byzantine).And(d.SomeClients())
		}
		return true
	},
	Start: func(a *Action) func() {
		var undos []func()
		for id := range setOf(a.Node).All() {
			if s := a.splits[id]; s != nil {
				undos = append(undos, s.show(a))
			}
		}
		return all(undos...)
	},
	Tell: func(a *Action) string {
		who := tell("runs", "each run")(a)
		if a.Side == nil {
			return who + " as twins, a and b, who both talk to everyone"
		}
		return fmt.Sprintf("%s as twins: b talks to %s, and a to the rest", who, list(a.Side))
	},
}

// Twins returns the nodes of which a plan needs a second copy.
func Twins(faults []Fault, byzantine sim.NodeSet) (nodes sim.NodeSet) {
	for i := range faults {
		if f := &faults[i]; f.Do == twin.Name {
			for term := range f.Node.Terms() {
				if id, _ := term.Split(); id == 0 {
					return byzantine
				}
			}
			nodes |= f.Node.Named()
		}
	}
	return nodes
}

// A split is how the network is divided between two twins. The latest twin fault decides it.
type split struct {
	first, second []*sim.Env // one instance each
	heal          func()
	by            *Action
}

func (p *Plan) hideCopies() {
	for _, e := range p.nodes {
		if !e.IsCopy() {
			continue
		}
		if p.splits == nil {
			p.splits = map[sim.ID]*split{}
		}
		s := &split{first: []*sim.Env{p.nodes[e.ID()-1]}, second: []*sim.Env{e}}
		s.heal = p.sever(s.second, p.Sim.Envs())
		p.splits[e.ID()] = s
	}
}

func (s *split) show(a *Action) (undo func()) {
	everyone := a.Sim.Envs()
	s.heal()
	s.by, s.heal = a, func() {}
	if a.Side != nil {
		// Second copies talk to each other, and so do first copies: faulty nodes collude.
		side := slices.DeleteFunc(slices.Clone(everyone), func(e *sim.Env) bool {
			if a.splits[e.ID()] != nil {
				return !e.IsCopy()
			}
			return !slices.Contains(a.Side, e)
		})
		s.heal = all(a.sever(s.first, side), a.sever(s.second, except(everyone, side)))
	}
	return func() {
		if s.by == a {
			s.heal()
			s.by, s.heal = nil, a.sever(s.second, everyone)
		}
	}
}
