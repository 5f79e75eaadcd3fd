package faults

import (
	"iter"
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

// An Action is one firing of a fault, with the instances that its names and roles stand for.
type Action struct {
	*Plan
	Fault                 Fault
	Node, Side, From, To  []*sim.Env
	Add, Remove, Learners []*sim.Env
	Rand                  sim.Rand

	kind   *Kind
	index  int
	undo   func()
	firing int // its place in the plan's firings, from 1; zero without a trace
	event  sim.Event

	restarted  func(*sim.Env) // is told of each start of a node, if set
	hasChanged func() bool    // anything yet; nil once that is settled
}

func (a *Action) aims() [7]*[]*sim.Env {
	return [...]*[]*sim.Env{&a.Node, &a.Side, &a.From, &a.To, &a.Add, &a.Remove, &a.Learners}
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
	return all(undos...)
}

// WhileUp is Each for what lives in a node's memory, and would be lost in a crash. It starts it on the nodes
// that are up, and again whenever one of them restarts. It undoes it only on the incarnations that still run.
func (a *Action) WhileUp(start func(*sim.Env) (undo func())) func() {
	undos := make([]func(), len(a.Node)) // for the latest incarnation of each
	a.restarted = func(e *sim.Env) {
		if i := slices.Index(a.Node, e); i >= 0 && isRunning(e) {
			undos[i] = start(e)
			a.hasChanged = nil
		}
	}
	a.Idle("the node was down")
	for _, e := range a.Node {
		a.restarted(e)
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

func all(undos ...func()) func() {
	return func() {
		for _, undo := range undos {
			undo()
		}
	}
}

// overlapping yields the other actions that are in force on a node, the latest first.
func (a *Action) overlapping(e *sim.Env) iter.Seq[*Action] {
	return func(yield func(*Action) bool) {
		for _, other := range slices.Backward(a.actions) {
			if other != a && slices.Contains(other.Node, e) && !yield(other) {
				return
			}
		}
	}
}

// start calls the kind's Start. The slips of a target's own kind are not blamed on the node that triggered it.
func (a *Action) start() {
	if !slices.Contains(a.Kinds, a.kind) {
		a.undo = a.kind.Start(a)
		return
	}
	var undo func()
	culprit := "the fault " + a.kind.Name
	if a.Sim.Guard(culprit, func() { undo = a.kind.Start(a) }); undo != nil {
		a.undo = func() { a.Sim.Guard(culprit, undo) }
	}
}

func (a *Action) end() {
	i := slices.Index(a.actions, a)
	if i < 0 {
		return
	}
	a.actions = slices.Delete(a.actions, i, i+1)
	if a.Sim.Tracing() {
		a.event.Kind = sim.HealEvent
		a.Sim.Record(nil, a.event)
	}
	a.settle()
	a.undo()
}

// record adds the action to the trace and to the firings.
func (a *Action) record() {
	f := a.Fault
	if f.When != "" {
		f.When, f.On, f.Nth, f.Times = "", "", 0, 0
	}
	f.Then, f.At, f.After = false, a.Sim.Now(), 0
	a.event = sim.Event{Kind: sim.FaultEvent, Nth: a.index, Type: f.Do, Takes: f.For, Text: f.Do + " " + list(a.Node)}
	for i, who := range f.Aims() {
		envs := *a.aims()[i]
		*who = Names(envs)
		for _, e := range envs {
			a.event.Involved = append(a.event.Involved, e.Name())
		}
	}
	if a.kind.Tell != nil {
		a.event.Text = a.kind.Tell(a)
	}
	a.firings = append(a.firings, Firing{Index: a.index, Fault: f})
	a.firing = len(a.firings)
	a.event.Cause = a.Sim.Note(nil, a.event)
}
