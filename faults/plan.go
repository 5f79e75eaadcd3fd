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
	// Prompt makes a client send a read or a write to a node now.
	Prompt func(to sim.ID, read bool)
}

// A Plan executes the faults of one run.
type Plan struct {
	World
	faults   []Fault
	fired    []bool
	nodes    []*sim.Env // instances that are not clients
	envs     *sim.Arena[*sim.Env]
	triggers [sim.Kinds][]trigger
	actions  []*Action // that are in force
	firings  []Firing
	used     []*Kind
	started  bool
	calm     bool
	damage   Damage

	leader, former sim.ID
	led            bool
	epoch          uint64
	voters         []sim.NodeSet // as each node last reported them
	down           []int         // faults that keep each instance down

	remembers bool
	seen      []any
	splits    map[sim.ID]*split
}

// Damage is what the calm phase does not heal.
type Damage struct {
	Lost    sim.NodeSet // cannot be counted on for a quorum
	Touched sim.NodeSet // may miss messages from a lost node
	Links   bool        // some lost node is still partly connected
	Fitful  bool        // some lost node comes and goes, or is only slow
	Beyond  bool        // a fault outside every fault model has happened
}

// A Firing is one start of a fault, with its time and roles resolved.
type Firing struct {
	Index int // in the plan
	Fault Fault
}

// At equal times, faults come first, in the order of the plan; then nodes start.
const startRank = 2 * MaxFaults

// Start schedules a plan, and the first start of every node and client. Faults at time zero come before that.
func Start(world World, faults []Fault) *Plan {
	envs := world.Sim.Envs()
	p := &Plan{
		World: world, faults: slices.Clip(faults), nodes: envs[:len(envs)-world.Clients], envs: sim.ArenaOf[*sim.Env](world.Sim), leader: 1, used: make([]*Kind, 0, 8), actions: make([]*Action, 0, 8), fired: make([]bool, 0, len(faults)),
		voters: make([]sim.NodeSet, world.Nodes+1), down: make([]int, len(envs)),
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
		p.started = true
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
	if p.fired = append(p.fired, false); !f.Then || index == 0 || p.fired[index-1] {
		p.Sim.At(f.At, uint32(2*index), func() { p.arm(index, nil, 0) })
	}
}

// arm lets a fault begin to watch for its trigger, or cues it if it has none.
func (p *Plan) arm(index int, that *sim.Env, peer sim.ID) {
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

func (p *Plan) revive(e *sim.Env) {
	if p.down[e.Index()] == 0 {
		e.Restart()
	}
}

// fire starts a fault, and lets the next go on if it waits for this one.
func (p *Plan) fire(index int, that *sim.Env, peer sim.ID) {
	if p.calm {
		return
	}
	first := !p.fired[index]
	p.fired[index] = true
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
	a.Rand = sim.NewRand(p.Sim.Seed(), uint64(p.Sim.Now()), 'f')
	aim := aim{plan: p, that: that, peer: peer, rand: a.Rand}
	resolved := a.aims()
	for i, who := range a.Fault.Aims() {
		if *who == "" {
			continue
		}
		envs := aim.resolve(*who)
		if who == &a.Fault.Node {
			envs = slices.DeleteFunc(envs, func(e *sim.Env) bool {
				return e.ID().IsClient() || a.kind.Byzantine && !p.Byzantine.Has(e.ID())
			})
		}
		if *resolved[i] = envs; len(envs) == 0 && Keys(1)<<i < KeyAdd {
			return a
		}
	}
	if p.Sim.Tracing() {
		a.record()
	}
	if !slices.Contains(p.used, a.kind) {
		p.used = append(p.used, a.kind)
		p.Sim.Reach("fault " + a.kind.Name)
	}
	p.damage.Beyond = p.damage.Beyond || a.kind.OnRequest
	trigger := p.Sim.SetCause(a.event.Cause)
	a.start()
	p.Sim.SetCause(trigger)
	if a.undo == nil {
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
	return p.damage
}

// Active reports whether any fault is in force.
func (p *Plan) Active() bool { return len(p.actions) > 0 }

// Unfired returns how many faults of the plan have never come to fire.
func (p *Plan) Unfired() (count int) {
	for _, fired := range p.fired {
		if !fired {
			count++
		}
	}
	return count
}

// Firings returns the faults that have started. They are kept only while there is a trace.
func (p *Plan) Firings() []Firing { return p.firings }
