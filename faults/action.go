package faults

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
)

// An Action is one firing of a fault, with the instances that its names and roles stand for.
// A [Kind]'s Start and Tell are given it.
type Action struct {
	Fault                 Fault
	Node, Side, From, To  []*sim.Env
	Add, Remove, Learners []*sim.Env
	Rand                  sim.Rand      // its own stream
	Timeout               time.Duration // the target's time scale

	engine
}

type engine = hidden.Field[backstage]

// backstage is what an action shares with the plan that fired it.
type backstage struct {
	*stage.Stage
	Index int   // of the fault in the plan
	Lies  []Lie // the target's

	HasChanged func() bool    // anything yet; nil if it has
	Why        string         // it has not
	Restarted  func(*sim.Env) // is told of each start of a node, if set
}

func (a *Action) stage() *backstage { return hidden.In(&a.engine) }

// Now returns true time, which no node can see.
func (a *Action) Now() time.Duration { return a.stage().Sim.Now() }

// Nodes returns every node of the cluster, spares and twins included.
func (a *Action) Nodes() []*sim.Env { return a.stage().Nodes }

// After calls f after a while, outside any handler, unless the calm phase has begun by then.
func (a *Action) After(d time.Duration, f func()) {
	s := a.stage()
	s.Sim.At(a.Now()+d, kernel.ActionRank, func() {
		if a.Now() < s.CalmAt {
			f()
		}
	})
}

// Repeat calls f now, and again after each period of the fault's Every, until stop is called.
// Unlike [Action.After] it goes on in the calm phase, as a fault that lasts for ever must.
func (a *Action) Repeat(f func()) (stop func()) {
	stopped := false
	var again func()
	again = func() {
		if stopped {
			return
		}
		f()
		a.stage().Sim.At(a.Now()+a.Fault.Every, kernel.StartRank(a.stage().Index), again)
	}
	again()
	return func() { stopped = true }
}

// Each starts something on each of the action's nodes, and returns what undoes it on all.
func (a *Action) Each(start func(*sim.Env) (undo func())) func() {
	if len(a.Node) == 1 {
		return start(a.Node[0])
	}
	undos := make([]func(), len(a.Node))
	for i, e := range a.Node {
		undos[i] = start(e)
	}
	return all(undos)
}

// eachInstance is Each for the built-in kinds, which act on the kernel's side of a node.
func (a *Action) eachInstance(start func(*kernel.Instance) (undo func())) func() {
	return a.Each(func(e *sim.Env) func() { return start(kernel.Of(e)) })
}

func all(undos []func()) func() {
	return func() {
		for _, undo := range undos {
			undo()
		}
	}
}

// WhileUp is Each for what lives in a node's memory, and would be lost in a crash. It starts it on the nodes
// that are up, and again whenever one of them restarts. It undoes it only on the incarnations that still run.
func (a *Action) WhileUp(start func(*sim.Env) (undo func())) func() {
	undos := make([]func(), len(a.Node)) // for the latest incarnation of each
	begin := func(e *sim.Env) {
		if i := slices.Index(a.Node, e); i >= 0 && isRunning(e) {
			undos[i] = start(e)
			a.changed()
		}
	}
	a.Idle(wasDown)
	a.stage().Restarted = begin
	for _, e := range a.Node {
		begin(e)
	}
	return func() {
		for i, e := range a.Node {
			if undos[i] != nil && isRunning(e) {
				undos[i]()
			}
		}
	}
}

func isRunning(e *sim.Env) bool { return e.Up() && e.Node() != nil }

// Ask calls f as a handler of each of an action's nodes that is up. N is the nodes' type, or an interface of theirs.
func Ask[N any](a *Action, f func(N)) {
	asked := false
	a.IdleUnless(func() bool { return asked }, wasDown)
	for _, e := range a.Node {
		e.Call(func() {
			asked = true
			f(e.Node().(N))
		})
	}
}
