package faults

import (
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

// A Kind is one thing that a fault can do.
type Kind struct {
	Name, Doc string
	// Needs are the parameters that a fault must have, and Takes those that it may have. A kind that lasts takes KeyFor.
	Needs, Takes Keys
	Hows         []string // the values of How; the first is the default

	Weight    int  // how often seeds draw it, where 0 counts as 2
	Byzantine bool // only a Byzantine node does this
	OnRequest bool // it is outside the usual fault models, and drawn only when asked for
	Whole     bool // it puts its nodes wholly out of reach, and not only some of their messages
	Kills     bool // it crashes its nodes, and keeps them down while it lasts
	Spares    bool // it has a use for nodes outside the first configuration

	// Draw fills in a fault's parameters. For is already drawn, and may be changed. It reports false if the kind does not fit.
	Draw func(*Draw, *Fault) bool
	// Start does it, and returns what undoes it, or nil if it is over at once.
	// It can be called in the middle of a node's handler: use [sim.Env.Call] to call into a node.
	Start func(*Action) (undo func())
	// Tell puts it in words for the trace and the story, such as "n1 is paused".
	Tell func(*Action) string
}

// Kinds are the kinds of fault that every target has.
var Kinds = []*Kind{
	crash, pause, isolate, partition, cut, oneWay, bridge, flap, drop, duplicate, delay, hold,
	drift, jump, slowDisk, stallDisk, diskError, request,
	twin, silent, lag, replay, amnesia, lie,
	wildClock, corrupt, wipe,
}

// An Action is one firing of a fault, with the instances that its names and roles stand for.
type Action struct {
	*Plan
	Fault                 Fault
	Node, Side, From, To  []*sim.Env
	Add, Remove, Learners []*sim.Env
	Rand                  sim.Rand

	kind  *Kind
	index int
	undo  func()
	event sim.Event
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

func all(undos ...func()) func() {
	return func() {
		for _, undo := range undos {
			undo()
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
	a.undo()
}

func (a *Action) leaveDamage() {
	if a.kind.Byzantine {
		return
	}
	near, far := setOf(a.From), setOf(a.To)
	if far != 0 && far.Len() < near.Len() { // A link needs only one of its ends to be given up.
		near, far = far, near
	}
	lost := setOf(a.Node) | setOf(a.Side) | near
	if lost == 0 || slices.ContainsFunc(a.Side, isClient) || slices.ContainsFunc(a.From, isClient) {
		lost = sim.FirstNodes(a.Nodes)
	}
	a.damage.Lost |= lost
	a.damage.Fitful = a.damage.Fitful || (a.kind.Needs|a.kind.Takes)&(KeyEvery|KeyMessage|KeyBy|KeyRate) != 0 || a.kind == diskError
	if a.kind.Whole {
		return
	}
	a.damage.Links = true
	if a.damage.Touched |= far; a.To == nil {
		a.damage.Touched = sim.FirstNodes(a.Nodes)
	}
	if a.kind.Takes&KeyMessage != 0 && a.To == nil || slices.ContainsFunc(a.To, isClient) {
		a.damage.Beyond = true // A leader may be kept from answering its clients.
	}
}

func isClient(e *sim.Env) bool { return e.ID().IsClient() }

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
	a.firings = append(a.firings, Firing{a.index, f})
	a.event.Cause = a.Sim.Note(nil, a.event)
}

// tell returns a Tell that says something of the action's nodes: of one, or of several.
func tell(one, several string) func(*Action) string {
	return func(a *Action) string {
		if setOf(a.Node).Len() > 1 {
			return list(a.Node) + " " + several
		}
		return list(a.Node) + " " + one
	}
}
