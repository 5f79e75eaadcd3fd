package story

// This file works out what a violation is about. Every weight measures an event against that.

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/sim"
)

type event = recording.Event

// A focus is a recording of a failed run, with what its violation is about.
type focus struct {
	*recording.Recording
	violation *checkers.Violation
	// culprits are the events that break the promise, in order: such as the two commits that disagree.
	culprits []*event
	// tellable are the events that the story may tell. What follows the last culprit is of no interest.
	tellable recording.Events

	// What the story is about. These are said to be in focus.
	nodes    sim.NodeSet
	epochs   map[uint64]bool
	indexes  map[uint64]bool
	requests map[request]bool

	// lastHandler is the ID of the input on which the promise was finally broken, or the wrong answer given; or 0.
	lastHandler int
	// causalChain has, by ID, the events that led straight to a culprit, and over how many messages.
	causalChain map[int]int
	// lastProgress is, in a stall, the first commit of the furthest index.
	lastProgress *event

	incidents incidents
}

type request struct {
	client sim.ID
	seq    uint64
}

// appliedRequest returns the request in an observation of the kind Applies.
func appliedRequest(e *event) request {
	return request{client: e.Observation.Peer, seq: e.Observation.Args[1]}
}

// epochOf returns the epoch in an observation of the kind Enters, Leads or StopsLeading.
func epochOf(e *event) uint64 { return e.Observation.Args[0] }

// indexOf returns the index in an observation of the kind Commits, Applies, Restores or HasState.
func indexOf(e *event) uint64 { return e.Observation.Args[0] }

// digestOf returns the digest in an observation of the kind Commits.
func digestOf(e *event) uint64 { return e.Observation.Args[1] }

// newFocus starts from what the violation names, and widens that by what the culprits were doing.
func newFocus(r *recording.Recording) *focus {
	v := r.Result.Violation
	f := &focus{
		Recording:   r,
		violation:   v,
		tellable:    r.Events,
		nodes:       v.Nodes,
		epochs:      map[uint64]bool{},
		indexes:     map[uint64]bool{},
		requests:    map[request]bool{},
		causalChain: map[int]int{},
		incidents:   findIncidents(r),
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

	f.culprits = f.findCulprits()
	if len(f.culprits) > 0 && !f.isStall() && !f.failsInHandler() {
		f.tellable = r.Events[:len(r.Before(f.lastCulprit()))+1]
	}
	f.linkRequestsAndIndexes()
	for _, culprit := range f.culprits {
		f.addCausalChain(culprit)
		f.widenTo(culprit)
	}
	if f.isStall() {
		f.focusOnLastProgress()
		f.focusOnLastLeader()
	}
	return f
}

// Causes returns the IDs of the events that led straight to a run's violation, in order.
func Causes(r *recording.Recording) []int {
	if r.Result.Violation == nil {
		return nil
	}
	return slices.Sorted(maps.Keys(newFocus(r).causalChain))
}

// maxHops bounds how many messages back an event is still held to have led to another.
const maxHops = 6

// addCausalChain goes back from a culprit to its cause, to the cause of that, and so on.
func (f *focus) addCausalChain(culprit *event) {
	hops := 0
	for e := culprit; e != nil && hops <= maxHops; e = f.Cause(e) {
		if fewest, seen := f.causalChain[e.ID]; !seen || hops < fewest {
			f.causalChain[e.ID] = hops
		}
		if e.Kind == trace.SentEvent {
			hops++
		}
	}
}

// linkRequestsAndIndexes adds the indexes at which requests in focus were applied, and the requests at the violation's index.
func (f *focus) linkRequestsAndIndexes() {
	for e := range f.Events.All {
		switch {
		case !e.Observes(trace.Applies):
		case f.requests[appliedRequest(e)]:
			f.indexes[indexOf(e)] = true
		case f.violation.Index != nil && *f.violation.Index == indexOf(e):
			f.requests[appliedRequest(e)] = true
		}
	}
}

// widenTo adds a culprit's node and the epoch that it was in.
func (f *focus) widenTo(culprit *event) {
	e := culprit
	if reply := f.TriggerSent(culprit); culprit.IsResponse() && reply != nil {
		e = reply // A wrong result is the doing of the node that answered, not of the client.
	}
	f.lastHandler = e.Cause
	if e.IsInput() {
		f.lastHandler = e.ID
	}
	f.nodes |= sim.SetOf(trace.IdentityOf(e.Node))
	if epoch, known := f.EpochAt(e); known {
		f.epochs[epoch] = true
	}
	if f.violation.Check == checkers.ApplyOrder { // The index that was applied too early is the other half of it.
		previous := f.Before(e).LatestSinceCrash(e.Node, func(p *event) bool { return p.Observes(trace.Applies, trace.Restores) })
		if previous != nil {
			f.indexes[indexOf(previous)] = true
		}
	}
}

// hasNode reports whether an instance is of a node in focus.
func (f *focus) hasNode(instance string) bool { return f.nodes.Has(trace.IdentityOf(instance)) }

// hasFewFaults reports whether the scenario is so small that each of its faults is taken to be needed.
func (f *focus) hasFewFaults() bool { return len(f.Scenario.Faults) <= fewFaults }
