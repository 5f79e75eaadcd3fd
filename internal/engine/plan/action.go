package plan

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// An action is one firing of a fault, from its start to its end.
type action struct {
	faults.Action
	plan  *Plan
	kind  *faults.Kind
	index int // of the fault in the plan
	undo  func()

	// These are kept only while there is a trace.
	firing int // its place in the plan's firings, from 1
	event  *trace.Event
}

// A Firing is one start of a fault, with its time and roles resolved.
type Firing struct {
	Index   int // in the plan
	Fault   faults.Fault
	Changed bool // anything in the run
}

// Firings returns the faults that have started. They are kept only while there is a trace.
func (p *Plan) Firings() []Firing { return p.firings }

// begin starts a fault, unless its roles fit nobody.
func (p *Plan) begin(index int, on cue) *action {
	a := p.actions.New()
	a.plan, a.index, a.Fault = p, index, p.faults[index]
	a.kind, a.Rand, a.Timeout = p.Kind(a.Fault.Do), p.dice.next(p.sim), p.Timeout
	backstage := hidden.Of(&a.Action)
	backstage.Stage, backstage.Index, backstage.Lies = p.Stage, index, p.Lies
	if why := a.takeAim(on); why != "" {
		p.outcomes[index].why = why
		return a
	}
	if p.sim.Tracing() {
		a.record()
		trigger := p.sim.SetCause(a.event.Cause)
		a.start()
		p.sim.SetCause(trigger)
	} else {
		a.start()
	}
	if a.undo != nil {
		a.last()
	} else if !a.settle() {
		p.awaited = append(p.awaited, a)
	}
	return a
}

// start calls the kind's Start. The slips of a target's own kind are not blamed on the node that triggered it.
func (a *action) start() {
	if !slices.Contains(a.plan.Kinds, a.kind) {
		a.undo = a.kind.Start(&a.Action)
		return
	}
	var undo func()
	culprit := "the fault " + a.kind.Name
	a.plan.sim.Guard(culprit, func() { undo = a.kind.Start(&a.Action) })
	if undo != nil {
		a.undo = func() { a.plan.sim.Guard(culprit, undo) }
	}
}

// last keeps the action in force for as long as its fault says, or else until the calm phase.
func (a *action) last() {
	p := a.plan
	p.inForce = append(p.inForce, a)
	if lasts := a.Fault.For; lasts != 0 && lasts != sim.Forever {
		p.sim.At(p.sim.Now()+lasts, kernel.EndRank(a.index), a.end)
	}
}

func (a *action) end() {
	p := a.plan
	i := slices.Index(p.inForce, a)
	if i < 0 {
		return
	}
	p.inForce = slices.Delete(p.inForce, i, i+1)
	if p.sim.Tracing() {
		a.event.Kind = trace.HealEvent
		p.sim.Record(nil, *a.event)
	}
	a.settle()
	a.undo()
}

// victim returns the node that a fault after this one means by that, if this one had no cue of its own.
func (a *action) victim() *sim.Env {
	switch {
	case len(a.Node) > 0:
		return a.Node[0]
	case len(a.To) == 1:
		return a.To[0]
	}
	return nil
}

// record adds the action to the trace and to the firings.
func (a *action) record() {
	p, f := a.plan, a.Fault
	if f.When != "" {
		f.When, f.On, f.Nth, f.Times = "", "", 0, 0
	}
	f.Then, f.At, f.After = false, p.sim.Now(), 0
	a.event = &trace.Event{Kind: trace.FaultEvent, Nth: a.index, Type: f.Do, Takes: f.For}
	for i, who := range Aims(&f) {
		envs := *targets(&a.Action)[i]
		*who = faults.Names(envs)
		for _, e := range envs {
			a.event.Involved = append(a.event.Involved, e.Name())
		}
	}
	if a.kind.Tell != nil {
		a.event.Text = a.kind.Tell(&a.Action)
	} else {
		a.event.Text = f.Do + " " + strings.ReplaceAll(string(f.Node), ",", ", ")
	}
	p.firings = append(p.firings, Firing{Index: a.index, Fault: f})
	a.firing = len(p.firings)
	a.event.Cause = p.sim.Note(nil, *a.event)
}
