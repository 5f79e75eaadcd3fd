package faults

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// A World is what faults act on.
type World struct {
	Vocabulary
	Sim     *sim.Sim
	Network *network.Network
	Voters  int           // in the first configuration
	Timeout time.Duration // the target's time scale
	CalmAt  time.Duration // or Forever, if that is not known yet
	// Prompt makes a client send a read or a write to a node now, and reports whether one was free to.
	Prompt func(to sim.ID, read bool) bool
}

// A Plan executes the faults of one run.
type Plan struct {
	World
	faults   []Fault
	outcomes []outcome  // by fault
	nodes    []*sim.Env // instances that are not clients
	envs     *sim.Arena[*sim.Env]
	triggers [sim.Kinds][]trigger
	actions  []*Action // that are in force
	awaited  []*Action // that were over at once, and whose effect may still come
	firings  []Firing
	reached  []*Kind
	dice     dice
	calm     bool
	damage   Damage

	leader, former sim.ID
	led            bool
	epoch          uint64
	voters         []sim.NodeSet // as each node last reported them
	lives          []life        // by instance

	remembers bool
	seen      []any
	splits    map[sim.ID]*split
}

// A Firing is one start of a fault, with its time and roles resolved.
type Firing struct {
	Index   int // in the plan
	Fault   Fault
	Changed bool // anything in the run
}

// At equal times, faults come first, in the order of the plan; then nodes start.
const startRank = 2 * MaxFaults

// Start schedules a plan, and the first start of every node and client. Faults at time zero come before that.
func Start(world World, faults []Fault) *Plan {
	envs := world.Sim.Envs()
	p := &Plan{
		World: world, faults: slices.Clip(faults), leader: 1,
		nodes:    envs[:len(envs)-world.Clients],
		envs:     sim.ArenaOf[*sim.Env](world.Sim),
		outcomes: sim.ArenaOf[outcome](world.Sim).Make(len(faults))[:0],
		actions:  make([]*Action, 0, 8),
		reached:  make([]*Kind, 0, 8),
		dice:     dice{at: -1},
		voters:   make([]sim.NodeSet, world.Nodes+1),
		lives:    sim.ArenaOf[life](world.Sim).Make(len(envs)),
	}
	for id := range p.voters {
		p.voters[id] = sim.FirstNodes(world.Voters)
	}
	for _, e := range p.nodes {
		e.Excuse(p.Byzantine.Has(e.ID()))
	}
	p.hideCopies()
	for index := range faults {
		p.schedule(index)
	}
	p.Sim.At(0, startRank, func() {
		for _, e := range envs {
			p.revive(e)
		}
	})
	return p
}

// Add appends a fault to a running plan.
func (p *Plan) Add(f Fault) {
	p.faults = append(p.faults, f)
	p.schedule(len(p.faults) - 1)
}

func (p *Plan) schedule(index int) {
	f := &p.faults[index]
	if kind := p.Kind(f.Do); kind == lie || kind == replay {
		p.startRemembering()
	}
	if f.Then && index > 0 && !p.outcomes[index-1].fired {
		p.outcomes = append(p.outcomes, outcome{why: notPreceded})
		return
	}
	p.outcomes = append(p.outcomes, outcome{why: tooLate})
	p.Sim.At(f.At, uint32(2*index), func() { p.arm(index, nil, 0) })
}

// arm lets a fault begin to watch for its trigger, or cues it if it has none.
func (p *Plan) arm(index int, that *sim.Env, peer sim.ID) {
	p.outcomes[index].why = tooLate
	switch f := &p.faults[index]; {
	case p.calm:
	case f.At > p.Sim.Now():
		p.Sim.At(f.At, uint32(2*index), func() { p.arm(index, that, peer) })
	case f.When != "":
		p.watch(index)
	default:
		p.cue(index, that, peer)
	}
}

// fire starts a fault, and lets the next go on if it waits for this one.
func (p *Plan) fire(index int, that *sim.Env, peer sim.ID) {
	if p.calm {
		return
	}
	first := !p.outcomes[index].fired
	p.outcomes[index].fired = true
	if a := p.begin(index, that, peer); that == nil && len(a.Node) > 0 {
		that = a.Node[0]
	} else if that == nil && len(a.To) == 1 {
		that = a.To[0]
	}
	if next := index + 1; first && next < len(p.faults) && p.faults[next].Then {
		p.arm(next, that, peer)
	}
}

// begin starts a fault, unless its roles fit nobody.
func (p *Plan) begin(index int, that *sim.Env, peer sim.ID) *Action {
	a := sim.ArenaOf[Action](p.Sim).New()
	a.Plan, a.Fault, a.index = p, p.faults[index], index
	a.kind = p.Kind(a.Fault.Do)
	a.Rand = p.dice.next(p.Sim)
	if why := a.takeAim(that, peer); why != "" {
		p.outcomes[index].why = why
		return a
	}
	if p.Sim.Tracing() {
		a.record()
	}
	trigger := p.Sim.SetCause(a.event.Cause)
	a.start()
	p.Sim.SetCause(trigger)
	if a.undo == nil {
		if !a.settle() {
			p.awaited = append(p.awaited, a)
		}
		return a
	}
	p.actions = append(p.actions, a)
	switch lasts := a.Fault.For; lasts {
	case 0:
	case sim.Forever:
		a.leaveDamage()
	default:
		p.Sim.At(p.Sim.Now()+lasts, uint32(2*index+1), a.end)
	}
	return a
}

// dice are the random streams of the faults that start at one moment. They are named by the moment, and not by
// a place in the plan, so that removing one fault leaves the draws of those at other times alone.
type dice struct {
	at      time.Duration
	started uint64   // faults at that moment
	roles   sim.Rand // each of them draws on from where the one before stopped
}

// next returns the stream of a fault that starts now.
func (d *dice) next(s *sim.Sim) sim.Rand {
	if now := s.Now(); now != d.at {
		*d = dice{at: now, roles: sim.NewRand(s.Seed(), uint64(now), 'f')}
	}
	d.started++
	return sim.NewRand(s.Seed(), uint64(d.at), 'k', d.started)
}

// End ends, at a time, every firing of the plan's fault with that index, as if its For had said so.
func (p *Plan) End(index int, at time.Duration) {
	for _, a := range p.actions {
		if a.index == index {
			p.Sim.At(at, uint32(2*index+1), a.end)
		}
	}
}

// Calm ends every fault that is not for ever, and lets no other start.
func (p *Plan) Calm() Damage {
	p.calm, p.triggers = true, [sim.Kinds][]trigger{}
	p.Network.Calm()
	for _, a := range slices.Clone(p.actions) {
		if a.Fault.For != sim.Forever {
			a.end()
		}
	}
	p.settleAll()
	return p.damage
}

// Firings returns the faults that have started. They are kept only while there is a trace.
func (p *Plan) Firings() []Firing { return p.firings }
