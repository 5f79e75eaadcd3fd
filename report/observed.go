package report

import (
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// An observer weighs what nodes report, going through a run in order.
type observer struct {
	*focus
	backing  map[string]bool            // the marks by which a node helps another to lead
	backers  map[uint64][]*sim.Event    // those marks, by epoch
	epochs   map[string]uint64          // the latest of each instance
	entries  map[[2]uint64][]string     // the requests in an entry, by index and digest
	reported map[string]map[string]bool // what each instance has committed or applied before
}

func (f *focus) observationFacts() (facts []*fact) {
	o := &observer{
		focus: f, backing: f.backingMarks(), entries: f.entries(),
		backers: map[uint64][]*sim.Event{}, epochs: map[string]uint64{}, reported: map[string]map[string]bool{},
	}
	for i := range f.events {
		e := &f.events[i]
		if e.Kind != sim.ObservedEvent {
			continue
		}
		one := newFact(e, "", 0, e.Observation.Kind.String()+e.Type)
		if o.weigh(one); f.isCulprit(e) {
			one.weight, one.details = breaks, f.carrier(e)
		} else if e == f.lastProgress && f.log(e) != "" {
			one.details = f.carrier(e)
		}
		if one.weight >= worthTelling || one.noun != "" {
			o.word(one)
			facts = append(facts, one)
		}
	}
	return facts
}

func (o *observer) weigh(one *fact) {
	e := one.event
	args := e.Observation.Args
	switch e.Observation.Kind {
	case sim.Leads:
		if one.weight, one.noun = central-5, electionNoun; o.focus.epochs[args[0]] {
			one.weight = central + 10
		}
	case sim.Enters:
		if args[0] < o.epochs[e.Node] {
			one.weight, one.what = central+10, "goes back from "+o.Epoch+" "+sim.FormatEpoch(o.epochs[e.Node])+" to "+sim.FormatEpoch(args[0])
		}
		o.epochs[e.Node] = args[0]
	case sim.StopsLeading:
		if o.focus.epochs[args[0]] {
			one.weight = background
		}
	case sim.Commits, sim.Applies:
		one.weight = o.weighEntry(e)
	case sim.Restores:
		if o.violation.Check != checkers.ElectionSafety && o.nodes.Has(sim.IdentityOf(e.Node)) {
			one.weight = background
		}
	case sim.Restarts:
		if one.weight = background; o.nodes.Has(sim.IdentityOf(e.Node)) || len(o.Scenario.Faults) <= few {
			one.weight = related + 10
		}
	case sim.Crashes:
		if args[0] > 0 && !o.isToldByFault(e) {
			one.weight, one.what = related, "loses "+text.Count(args[0], "unsynced write")
		}
	case sim.Halts:
		one.weight = related
	case sim.Marks:
		one.weight, one.solo = o.weighMark(e), o.backing[e.Type]
	}
}

// weighEntry prefers the commit, which names the requests in it, and is told only once for each node.
func (o *observer) weighEntry(e *sim.Event) int {
	index := e.Observation.Args[0]
	answers := e.Cause == o.handler && o.violation.Check == checkers.Linearizability
	if !o.indexes[index] && !answers {
		return 0
	}
	if o.reported[e.Node] == nil {
		o.reported[e.Node] = map[string]bool{}
	}
	key := formatArgument("index", index)
	if o.reported[e.Node][key] {
		return 0
	}
	if o.reported[e.Node][key] = true; o.nodes.Has(sim.IdentityOf(e.Node)) {
		return central - 10
	}
	return related
}

func (o *observer) weighMark(e *sim.Event) int {
	index, hasIndex := o.argument(e, "index")
	epoch, hasEpoch := o.argument(e, "epoch")
	named, hasNode := o.argument(e, "node")
	seq, _ := o.argument(e, "n")
	_, hasNodes := o.argument(e, "nodes")
	if o.backing[e.Type] {
		if o.backers[epoch] = append(o.backers[epoch], e); o.violation.Epoch != nil && o.focus.epochs[epoch] {
			return central + 10
		}
		return 0
	}
	weight := marginal + 10
	switch {
	case hasIndex && o.indexes[index]:
		weight = related
	case hasNode && o.requests[request{sim.ID(named), seq}]:
		weight = worthTelling
	case hasNodes: // Who the members are decides every quorum.
		weight = related + 10
	case hasEpoch && o.violation.Epoch != nil && o.focus.epochs[epoch]:
		weight = background
	case hasEpoch && !hasIndex && !o.isStall():
		weight = marginal
	case o.isStall():
		weight = worthTelling
	}
	if o.nodes.Has(sim.IdentityOf(e.Node)) {
		weight += 8
	}
	if o.handler != 0 && e.Cause == o.handler {
		weight += 40
	} else if _, led := o.chain[e.Cause]; led {
		weight += 4
	}
	return weight
}

func (o *observer) word(one *fact) {
	e := one.event
	if one.what != "" {
		return
	}
	one.what = o.Observation(e)
	switch args := e.Observation.Args; e.Observation.Kind {
	case sim.Leads:
		o.wordElection(one)
	case sim.Commits:
		if requests := o.entries[[2]uint64{args[0], args[1]}]; requests != nil {
			one.what += " (" + strings.Join(requests, ", ") + ")"
		}
		if one.weight == breaks {
			one.what += o.logChange(e)
		}
	case sim.Restarts:
		one.what += o.forgotten(e)
	}
}

// wordElection says who backed a leader or, if nobody did, what made it lead.
func (o *observer) wordElection(one *fact) {
	e := one.event
	var backers []string
	var marks []*sim.Event
	for _, mark := range o.backers[e.Observation.Args[0]] {
		if o.backs(mark, e) && mark.Node != e.Node && !slices.Contains(backers, mark.Node) {
			backers, marks = append(backers, mark.Node), append(marks, mark)
		}
	}
	for i, mark := range marks { // A backer whose log is not the leader's may have been wrong to back it.
		if one.weight > central && logOf(o.stateBefore(mark)) != logOf(o.stateBefore(e)) {
			backers[i] += o.log(mark)
		}
	}
	if backers == nil {
		one.details = o.carrier(e)
	}
	if one.weight != breaks {
		one.what += o.log(e) + prefixed(", backed by ", enumerate(backers))
	}
}

// backs reports whether a mark is about the epoch in which a node leads, and about no other node.
func (f *focus) backs(mark, leads *sim.Event) bool {
	epoch, hasEpoch := f.argument(mark, "epoch")
	named, hasNode := f.argument(mark, "node")
	return observes(mark, sim.Marks) && hasEpoch && epoch == leads.Observation.Args[0] && (!hasNode || sim.ID(named) == sim.IdentityOf(leads.Node))
}

// backingMarks finds out what a vote is called: it is what a node last reports as it sends the message that makes another lead.
func (f *focus) backingMarks() map[string]bool {
	names := map[string]bool{}
	for i := range f.events {
		leads := &f.events[i]
		if !observes(leads, sim.Leads) {
			continue
		}
		if sent := f.origin(leads); sent != nil {
			recent := f.before(sent)
			if mark := latest(recent[max(len(recent)-nearby, 0):], func(e *sim.Event) bool {
				return e.Cause == sent.Cause && e.Node == sent.Node && f.backs(e, leads)
			}); mark != nil {
				names[mark.Type] = true
			}
		}
	}
	return names
}

// entries names the requests in each entry that the story is about: those that a node applies at its index.
func (f *focus) entries() map[[2]uint64][]string {
	type holder struct {
		node  string
		index uint64
	}
	entries, digests := map[[2]uint64][]string{}, map[holder]uint64{}
	for i := range f.Events {
		e := &f.Events[i]
		args := e.Observation.Args
		if !observes(e, sim.Commits, sim.Applies) || !f.indexes[args[0]] {
			continue
		}
		digest, committed := digests[holder{e.Node, args[0]}]
		if key, name := [2]uint64{args[0], digest}, requestName(e.Observation.Peer, args[1]); e.Observation.Kind == sim.Commits {
			digests[holder{e.Node, args[0]}] = args[1]
		} else if committed && !slices.Contains(entries[key], name) {
			entries[key] = append(entries[key], name)
		}
	}
	return entries
}

// forgotten compares the state of a node that restarts with the one that it had before. Its role and its times always change.
func (f *focus) forgotten(restart *sim.Event) string {
	was := f.stateBefore(restart)
	var changes []string
	for _, now := range f.stateAfter(restart) {
		for _, then := range was {
			_, err := time.ParseDuration(then.Value)
			if isTime := err == nil && then.Value != "0"; then.Name == now.Name && then.Value != now.Value && then.Name != "role" && !isTime {
				changes = append(changes, now.Name+" "+tail(then.Value)+" → "+tail(now.Value))
			}
		}
	}
	return enclosed(" [", strings.Join(changes, "; "), "]")
}
