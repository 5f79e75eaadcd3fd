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
		var twins []*sim.Env
		for id := range setOf(a.Node).All() {
			if s := a.splits[id]; s != nil {
				undos, twins = append(undos, s.begin(a)), append(twins, s.second...)
			}
		}
		audience := a.Side
		if audience == nil {
			audience = a.Sim.Envs()
		}
		a.IdleUnless(grows(func() int { return a.exchanged(twins, audience) }), "no message passed between the twin and its side")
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

// A split is how the network is divided between two twins. The latest twin fault in force decides it.
type split struct {
	plan          *Plan
	first, second []*sim.Env // one instance each
	inForce       []*Action
	heal          func()
}

func (p *Plan) hideCopies() {
	for _, e := range p.nodes {
		if !e.IsCopy() {
			continue
		}
		if p.splits == nil {
			p.splits = map[sim.ID]*split{}
		}
		s := &split{plan: p, first: []*sim.Env{p.nodes[e.ID()-1]}, second: []*sim.Env{e}}
		s.heal = s.divide()
		p.splits[e.ID()] = s
	}
}

func (s *split) begin(a *Action) (end func()) {
	s.inForce = append(s.inForce, a)
	s.redivide()
	return func() {
		s.inForce = slices.DeleteFunc(s.inForce, func(other *Action) bool { return other == a })
		s.redivide()
	}
}

func (s *split) redivide() {
	s.heal()
	s.heal = s.divide()
}

func (s *split) divide() (heal func()) {
	p, everyone := s.plan, s.plan.Sim.Envs()
	if len(s.inForce) == 0 {
		return p.sever(s.second, everyone)
	}
	latest := s.inForce[len(s.inForce)-1]
	if latest.Side == nil {
		return func() {}
	}
	// Second copies talk to each other, and so do first copies: faulty nodes collude.
	side := slices.DeleteFunc(slices.Clone(everyone), func(e *sim.Env) bool {
		if p.splits[e.ID()] != nil {
			return !e.IsCopy()
		}
		return !slices.Contains(latest.Side, e)
	})
	return all(p.sever(s.first, side), p.sever(s.second, except(everyone, side)))
}
