package plan

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// Aims returns the fields of a fault that name nodes or clients, in the order of their keys.
func Aims(f *faults.Fault) [7]*faults.Who {
	return [...]*faults.Who{&f.Node, &f.Side, &f.From, &f.To, &f.Add, &f.Remove, &f.Learners}
}

// targets returns the fields of an action that those resolve to.
func targets(a *faults.Action) [7]*[]*sim.Env {
	return [...]*[]*sim.Env{&a.Node, &a.Side, &a.From, &a.To, &a.Add, &a.Remove, &a.Learners}
}

// A cue is what made a fault fire: the node that it speaks of as that, and the other end of that node's message.
type cue struct {
	that *sim.Env
	peer sim.ID
}

// An aim resolves the roles of one firing of a fault.
type aim struct {
	cue
	plan  *Plan
	taken sim.NodeSet // named so far
}

// takeAim resolves the action's names and roles. If one that it cannot do without fits nobody, it says so.
func (a *action) takeAim(on cue) (why string) {
	aim := aim{cue: on, plan: a.plan}
	resolved := targets(&a.Action)
	for i, who := range Aims(&a.Fault) {
		if *who == "" {
			continue
		}
		envs, why := aim.resolve(*who), fitsNobody
		if who == &a.Fault.Node {
			envs = slices.DeleteFunc(envs, isClient)
		}
		if who == &a.Fault.Node && a.kind.Byzantine {
			envs, why = slices.DeleteFunc(envs, a.plan.isHonest), notFaulty
		}
		*resolved[i] = envs
		if optional := faults.Keys(1)<<i >= faults.KeyAdd; len(envs) == 0 && !optional {
			return why
		}
	}
	return ""
}

func isClient(e *sim.Env) bool { return e.ID().IsClient() }

func (p *Plan) isHonest(e *sim.Env) bool { return !p.Byzantine.Has(e.ID()) }

func (a *aim) resolve(who faults.Who) (envs []*sim.Env) {
	p := a.plan
	for term := range who.Terms() {
		if term == faults.That {
			if a.that != nil {
				envs = append(p.envs.Grow(envs, 1), a.that)
				a.taken |= sim.SetOf(a.that.ID())
			}
			continue
		}
		id, twin := a.one(term)
		many := a.many(term)
		for _, e := range p.Stage.Sim.Instances() {
			named := e.ID() == id && (twin == "" || e.IsCopy() == (twin == "b"))
			meant := named || many.Has(e.ID()) || term == faults.Clients && e.ID().IsClient()
			if meant && !slices.Contains(envs, &e.Env) {
				envs = append(p.envs.Grow(envs, 1), &e.Env)
			}
		}
		a.taken |= sim.SetOf(id)
	}
	return envs
}

// one returns the address that a name or a role for one node stands for, and the letter of a twin if it has one.
func (a *aim) one(term faults.Who) (id sim.ID, twin string) {
	p := a.plan
	leader := p.Roster.Latest()
	voters := p.Roster.Members(leader).Voters
	switch term {
	case faults.Peer:
		return a.peer, ""
	case faults.Leader:
		return leader, ""
	case faults.Former:
		return p.Roster.Former(), ""
	case faults.Follower:
		return (voters &^ a.taken &^ sim.SetOf(leader)).Pick(&p.dice.roles), ""
	case faults.Outsider:
		return (sim.FirstNodes(p.Nodes) &^ a.taken &^ voters).Pick(&p.dice.roles), ""
	}
	return term.Split()
}

// many returns the nodes that a role for several stands for.
func (a *aim) many(term faults.Who) sim.NodeSet {
	switch term {
	case faults.Others:
		return sim.FirstNodes(a.plan.Nodes) &^ a.taken
	case faults.All:
		return sim.FirstNodes(a.plan.Nodes)
	}
	return 0
}

// dice are the random streams of the faults that start at one moment. They are named by the moment, and not by
// a place in the plan, so that removing one fault leaves the draws of those at other times alone.
type dice struct {
	at      time.Duration
	started uint64   // faults at that moment
	roles   sim.Rand // each of them draws on from where the one before stopped
}

// next returns the stream of a fault that starts now.
func (d *dice) next(s *kernel.Sim) sim.Rand {
	if now := s.Now(); now != d.at {
		*d = dice{at: now, roles: sim.NewRand(s.Seed(), uint64(now), 'f')}
	}
	d.started++
	return sim.NewRand(s.Seed(), uint64(d.at), 'k', d.started)
}
