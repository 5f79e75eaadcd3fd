package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A World is what a plan is executed in.
type World struct {
	Vocabulary
	Stage   *stage.Stage
	Roster  *roster.Roster
	Timeout time.Duration // the target's time scale
}

// A Plan executes the faults of one run.
type Plan struct {
	World
	sim      *kernel.Sim
	faults   []faults.Fault
	outcomes []outcome // by fault
	triggers [trace.Kinds][]trigger
	dice     dice
	envs     *arena.Arena[*sim.Env]
	actions  *arena.Arena[action]

	inForce []*action
	awaited []*action // that were over at once, and whose effect may still come
	firings []Firing
	reached []*faults.Kind
	calm    bool
}

// Start schedules a plan, and opens its stage. Faults at time zero come before any node starts.
func Start(world World, list []faults.Fault) *Plan {
	s := world.Stage.Sim
	p := &Plan{
		World: world, sim: s, faults: slices.Clip(list),
		outcomes: arena.Of[outcome](s.Arenas()).Make(len(list))[:0],
		dice:     dice{at: -1},
		envs:     arena.Of[*sim.Env](s.Arenas()),
		actions:  arena.Of[action](s.Arenas()),
		inForce:  make([]*action, 0, 8),
		reached:  make([]*faults.Kind, 0, 8),
	}
	p.Stage.Started = p.started
	p.Stage.Open()
	for index := range list {
		p.schedule(index)
	}
	return p
}

// Add appends a fault to a running plan.
func (p *Plan) Add(f faults.Fault) {
	p.faults = append(p.faults, f)
	p.schedule(len(p.faults) - 1)
}

func (p *Plan) schedule(index int) {
	f := &p.faults[index]
	if f.Do == Lie.Name || f.Do == Replay.Name {
		p.Stage.StartRemembering()
	}
	if f.Then && index > 0 && !p.outcomes[index-1].fired {
		p.outcomes = append(p.outcomes, outcome{why: notPreceded})
		return
	}
	var on cue
	if f.Then && index > 0 { // It is added to a running plan, after the fault before it has fired.
		on = p.outcomes[index-1].passedOn
	}
	p.outcomes = append(p.outcomes, outcome{why: tooLate})
	p.sim.At(f.At, kernel.StartRank(index), func() { p.arm(index, on) })
}

// arm lets a fault begin to watch for its trigger or, if it has none, go on as its predecessor's cue says.
func (p *Plan) arm(index int, on cue) {
	f := &p.faults[index]
	p.outcomes[index].why = tooLate
	switch {
	case p.calm:
	case f.At > p.sim.Now():
		p.sim.At(f.At, kernel.StartRank(index), func() { p.arm(index, on) })
	case f.When != "":
		p.watch(index)
	default:
		p.fireInTime(index, on)
	}
}

// fireInTime fires a fault whose moment has come, once its After has passed.
func (p *Plan) fireInTime(index int, on cue) {
	after := p.faults[index].After
	if after == 0 {
		p.fire(index, on)
		return
	}
	p.outcomes[index].why = tooLate
	p.sim.At(p.sim.Now()+after, kernel.StartRank(index), func() { p.fire(index, on) })
}

// fire starts a fault, and lets the next go on if it waits for this one.
func (p *Plan) fire(index int, on cue) {
	if p.calm {
		return
	}
	first := !p.outcomes[index].fired
	p.outcomes[index].fired = true
	a := p.begin(index, on)
	if !first {
		return
	}
	on.that = cmp.Or(on.that, a.victim())
	p.outcomes[index].passedOn = on
	if next := index + 1; next < len(p.faults) && p.faults[next].Then {
		p.arm(next, on)
	}
}

// End ends, at a time, every firing of the plan's fault with that index, as if its For had said so.
func (p *Plan) End(index int, at time.Duration) {
	for _, a := range p.inForce {
		if a.index == index {
			p.sim.At(at, kernel.EndRank(index), a.end)
		}
	}
}

// Calm ends every fault that is not for ever, and lets no other start.
func (p *Plan) Calm() {
	p.calm, p.triggers = true, [trace.Kinds][]trigger{}
	p.Stage.Network.Calm()
	for _, a := range slices.Clone(p.inForce) {
		if a.Fault.For != sim.Forever {
			a.end()
		}
	}
	p.settleAll()
}

func (p *Plan) started(e *sim.Env) {
	for _, a := range p.inForce {
		if restarted := hidden.Of(&a.Action).Restarted; restarted != nil {
			restarted(e)
		}
	}
}
