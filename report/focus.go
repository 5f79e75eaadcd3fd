package report

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A focus is what a violation is about, and so what makes an event worth telling.
type focus struct {
	*Recording
	violation    *checkers.Violation
	culprits     []*trace.Event // that break the promise, in order
	events       []trace.Event  // up to the last culprit, or all
	nodes        sim.NodeSet
	epochs       map[uint64]bool
	indexes      map[uint64]bool
	requests     map[request]bool
	lastProgress *trace.Event // in a stall, the first commit of the furthest index
	handler      int          // the input on which the promise was finally broken, or the wrong answer given
	chain        map[int]int  // by ID, the events that led straight to a culprit, and over how many messages

	aimed, chanced map[incident]bool // what was done to single messages by a fault that names one, and by chance
}

type request struct {
	client sim.ID
	seq    uint64
}

// culpritKinds gives the observation by which each check is broken.
var culpritKinds = map[string]trace.Kind{
	checkers.ElectionSafety: trace.Leads, checkers.Agreement: trace.Commits, checkers.StateAgreement: trace.HasState,
	checkers.AtMostOnce: trace.Applies, checkers.Validity: trace.Applies, checkers.ApplyOrder: trace.Applies,
	checkers.EpochOrder: trace.Enters,
}

func newFocus(r *Recording) *focus {
	v := r.Result.Violation
	f := &focus{
		Recording: r, violation: v, events: r.Events, nodes: v.Nodes,
		epochs: map[uint64]bool{}, indexes: map[uint64]bool{}, requests: map[request]bool{}, chain: map[int]int{},
		aimed: map[incident]bool{}, chanced: map[incident]bool{},
	}
	if v.Epoch != nil {
		f.epochs[*v.Epoch] = true
	}
	if v.Index != nil {
		f.indexes[*v.Index] = true
	}
	for _, place := range v.Operations {
		call := r.Result.History[place]
		f.requests[request{call.Client, call.Seq}] = true
	}
	f.findCulprits()
	if len(f.culprits) > 0 && !f.isStall() && !beginsHandler(f.culprits[0]) {
		f.events = r.Events[:len(r.before(f.culprits[len(f.culprits)-1]))+1]
	}
	for _, e := range f.culprits {
		f.follow(e)
	}
	f.findIncidents()
	f.findSubjects()
	if f.isStall() {
		f.findStandstill()
	}
	return f
}

// isStall reports whether the violation is that something does not happen.
func (f *focus) isStall() bool {
	return slices.Contains([]string{checkers.Liveness, checkers.CatchUp, checkers.Stability, checkers.Storm}, f.violation.Check)
}

func (f *focus) findCulprits() {
	v := f.violation
	kind, byObservation := culpritKinds[v.Check]
	for i := range f.Events {
		e, guilty := &f.Events[i], false
		switch {
		case e.Kind == trace.FailEvent:
			guilty = slices.Contains(v.Operations, e.Nth)
		case byObservation:
			guilty = observes(e, kind) && slices.Contains(v.Steps, e.Step) && v.Nodes.Has(trace.IdentityOf(e.Node)) && f.breaks(e)
		case e.Kind == trace.ReturnEvent:
			guilty = slices.Contains(v.Operations, e.Nth)
		case e.Kind == trace.InvokeEvent: // It stands for an operation that has no definite outcome.
			guilty = slices.Contains(v.Operations, e.Nth) && f.Result.History[e.Nth].ReturnStamp == linear.Pending
		}
		if guilty {
			f.culprits = append(f.culprits, e)
		}
	}
	if len(f.culprits) == 0 && len(v.Steps) > 0 && !f.isStall() { // A panic, or a target's own invariant.
		if e := latest(f.Events, f.beginsLastHandler); e != nil {
			f.culprits = append(f.culprits, e)
		}
	}
}

// beginsLastHandler reports whether an event could begin the handler in which a node panicked or broke an invariant.
// A node that has waited goes on through its input after the failure, and of twins only one has panicked.
func (f *focus) beginsLastHandler(e *trace.Event) bool {
	v := f.violation
	return beginsHandler(e) && e.Step <= slices.Max(v.Steps) &&
		v.Nodes.Has(trace.IdentityOf(e.Node)) && (v.Check != checkers.Panic || f.panicked == "" || e.Node == f.panicked)
}

// breaks tells the observation that broke a promise from others of its kind in the same step.
func (f *focus) breaks(e *trace.Event) bool {
	o := &e.Observation
	switch {
	case o.Kind == trace.Enters:
		return true
	case o.Kind == trace.Leads:
		return f.epochs[o.Args[0]]
	case o.Kind == trace.Applies && len(f.requests) > 0:
		return f.requests[request{o.Peer, o.Args[1]}]
	}
	return f.indexes[o.Args[0]]
}

// chainLength bounds how many messages back an event is still held to have led to another.
const chainLength = 6

// follow adds the events that led straight to one to the chain.
func (f *focus) follow(e *trace.Event) {
	for hops := 0; e != nil && hops <= chainLength; e = f.cause(e) {
		if known, ok := f.chain[e.ID]; !ok || hops < known {
			f.chain[e.ID] = hops
		}
		if e.Kind == trace.SentEvent {
			hops++
		}
	}
}

// findSubjects widens the focus to the indexes of its requests, the requests at its indexes,
// and the epochs in which the culprits acted.
func (f *focus) findSubjects() {
	for i := range f.Events {
		if e := &f.Events[i]; observes(e, trace.Applies) {
			if o := &e.Observation; f.requests[request{o.Peer, o.Args[1]}] {
				f.indexes[o.Args[0]] = true
			} else if v := f.violation; v.Index != nil && *v.Index == o.Args[0] {
				f.requests[request{o.Peer, o.Args[1]}] = true
			}
		}
	}
	for _, e := range f.culprits {
		if reply := f.origin(e); isResponse(e) && reply != nil {
			e = reply
		}
		f.handler = e.Cause
		if isInput(e) {
			f.handler = e.ID
		}
		if f.violation.Check == checkers.ApplyOrder {
			ahead := recall(f.before(e), e.Node, func(p *trace.Event) bool { return observes(p, trace.Applies, trace.Restores) })
			if ahead != nil {
				f.indexes[ahead.Observation.Args[0]] = true
			}
		}
		f.nodes |= sim.SetOf(trace.IdentityOf(e.Node))
		if epoch, known := f.epochAt(e); known {
			f.epochs[epoch] = true
		}
	}
}

// findStandstill puts the focus of a stall on the first index that one of its nodes never gets to,
// the last that any gets to, and the last leader before the calm.
func (f *focus) findStandstill() {
	positions := map[sim.ID]uint64{}
	for id := range f.nodes.All() {
		positions[id] = 0
	}
	for i := range f.events {
		if e := &f.events[i]; observes(e, trace.Commits, trace.Restores) && f.concerns(e.Node) {
			id := trace.IdentityOf(e.Node)
			positions[id] = max(positions[id], e.Observation.Args[0])
		}
	}
	if reached := slices.Sorted(maps.Values(positions)); len(reached) > 0 {
		furthest := reached[len(reached)-1]
		f.indexes[reached[0]+1], f.indexes[furthest] = true, true
		f.lastProgress = earliest(f.events, func(e *trace.Event) bool { return observes(e, trace.Commits) && e.Observation.Args[0] == furthest })
	}
	leads := latest(f.events, func(e *trace.Event) bool { return observes(e, trace.Leads) && e.At <= f.Result.Calm })
	if leads != nil {
		f.epochs[leads.Observation.Args[0]] = true
	}
}

func (f *focus) isCulprit(e *trace.Event) bool { return slices.Contains(f.culprits, e) }

// concerns reports whether an instance is of a node that the story is about.
func (f *focus) concerns(instance string) bool { return f.nodes.Has(trace.IdentityOf(instance)) }

// Causes returns the IDs of the events that led straight to the violation, in order.
func (r *Recording) Causes() []int {
	if r.Result.Violation == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(newFocus(r).chain))
}
