package oracle

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A run is all that happened.
type run struct {
	target   *scenario.Target
	scenario *scenario.Scenario
	result   *scenario.Result
	events   []*event // by ID, from 1
	nodes    map[string]*node
}

// An event has what was so on its node when it happened.
type event struct {
	trace.Event
	life    int // how often the node has crashed
	handler *handler
	epoch   *uint64 // the last that it has reported in this life
	earlier *uint64 // the last that it has reported before this event, in any life
	forgot  bool    // it has crashed since it reported that

	up      []string // of a fault: the instances that it involves, and that are up as it begins
	heal    *event   // of a fault
	crashes []*event // of a fault
	fault   *event   // of a crash; nil if the node stopped itself
	crashed *handler // of a restart: the last one before the crash
}

// A handler has the states around it. Before is nil at a start, and after unless all its effects have happened.
type handler struct{ before, after []sim.Field }

// A node is an instance, or a client, as it is after the events so far.
type node struct {
	life    int
	handler *handler
	state   []sim.Field
	epoch   *uint64
	earlier *uint64
	killer  *event // the fault whose crash is under way

	// As the live node is once the run is over.
	up, settled, panicked bool
	final                 []sim.Field
}

func observe(t *scenario.Target, s *scenario.Scenario) (*run, error) {
	r := &run{target: t, scenario: s, events: []*event{{}}, nodes: map[string]*node{}}
	var world *kernel.Sim
	x, err := inspect.Start(t, s, inspect.Hooks{States: true, Trace: func(e *trace.Event) { r.follow(&event{Event: *e}, world) }})
	if err != nil {
		return nil, err
	}
	world = inspect.Kernel(x)
	for _, env := range world.Envs() {
		r.nodes[env.Name()] = &node{handler: new(handler)}
	}
	for !x.Over() {
		x.Advance(sim.Forever)
	}
	for _, env := range world.Envs() {
		r.nodes[env.Name()].examine(env, world.Failure())
	}
	r.result = x.Finish()
	return r, nil
}

func (n *node) examine(env *sim.Env, failure *kernel.Failure) {
	n.up, n.panicked = env.Up(), failure != nil && failure.Node == kernel.Of(env)
	n.settled = env.Settled() && !n.panicked
	if describer, describes := env.Node().(sim.Describer); describes && n.settled {
		n.final = describer.Describe()
		n.handler.after = n.final
	}
}

func (r *run) follow(e *event, world *kernel.Sim) {
	r.events = append(r.events, e)
	switch e.Kind {
	case trace.FaultEvent:
		r.followFault(e, world)
	case trace.HealEvent:
		r.events[e.Cause].heal = e
	case trace.CalmEvent:
	default:
		r.nodes[e.Node].follow(e)
	}
}

func (r *run) followFault(e *event, world *kernel.Sim) {
	for _, env := range world.Envs() {
		if !env.Up() || !slices.Contains(e.Involved, env.Name()) {
			continue
		}
		e.up = append(e.up, env.Name())
		if r.target.Kind(e.Type).Kills {
			r.nodes[env.Name()].killer = e
		}
	}
}

func (n *node) follow(e *event) {
	e.earlier, e.forgot = n.earlier, n.epoch == nil
	switch {
	case e.isInput():
		n.handler.after = n.state // A node takes no input while effects wait.
		n.handler = &handler{before: n.state}
	case e.is(trace.Restarts):
		e.crashed, n.handler = n.handler, new(handler)
	case e.Kind == trace.StateEvent:
		n.state, n.handler.after = e.State, e.State
	case e.is(trace.Enters) || e.is(trace.Leads):
		n.epoch, n.earlier = &e.Observation.Args[0], &e.Observation.Args[0]
	case e.is(trace.Crashes):
		n.crash(e)
	}
	e.life, e.handler, e.epoch = n.life, n.handler, n.epoch
}

func (n *node) crash(e *event) {
	if !e.Midway {
		n.handler.after = n.state
	}
	if n.killer != nil {
		e.fault, n.killer.crashes = n.killer, append(n.killer.crashes, e)
	}
	n.life++
	n.state, n.epoch, n.killer = nil, nil, nil
}

func (e *event) is(kind trace.Kind) bool {
	return e.Kind == trace.ObservedEvent && e.Observation.Kind == kind
}

func (e *event) isInput() bool {
	return e.Kind == trace.ReceivedEvent || e.Kind == trace.TimerEvent || e.Kind == trace.CallEvent
}

// all returns the events that match, in order.
func (r *run) all(matches func(*event) bool) (found []*event) {
	for _, e := range r.events[1:] {
		if matches(e) {
			found = append(found, e)
		}
	}
	return found
}

func (r *run) last() *event { return r.events[len(r.events)-1] }

// received returns the arrival of the message in whose handler a node made an event, or nil.
func (r *run) received(e *event) *event {
	cause := r.events[e.Cause]
	if cause.Kind != trace.ReceivedEvent || cause.Node != e.Node {
		return nil
	}
	return cause
}

// downAfter reports whether a node has crashed, and has not restarted by an event.
func (r *run) downAfter(name string, id int) bool {
	changes := r.all(func(e *event) bool {
		return e.ID <= id && e.Node == name && (e.is(trace.Crashes) || e.is(trace.Restarts))
	})
	return len(changes) > 0 && changes[len(changes)-1].is(trace.Crashes)
}

// tick is the unit in which the story gives times.
func (r *run) tick() time.Duration {
	if r.result.Timeout < 50*time.Millisecond {
		return time.Microsecond
	}
	return time.Millisecond
}

func (r *run) clock(at time.Duration) string {
	digits := len(fmt.Sprint(int(time.Second/r.tick()))) - 1
	return fmt.Sprintf("%.*fs", digits, at.Truncate(r.tick()).Seconds())
}
