package report

import (
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// An observer weighs what nodes report, going through a run in order.
type observer struct {
	*focus
	backing  map[string]bool            // the marks by which a node helps another to lead
	backers  map[uint64][]*trace.Event  // those marks, by epoch
	epochs   map[string]uint64          // the latest that each instance has reported
	crashed  map[string]bool            // the instances that have crashed since then
	noticed  map[notice]bool            // the marks that have been worth telling
	entries  map[[2]uint64][]string     // the requests in an entry, by index and digest
	reported map[string]map[string]bool // what each instance has committed or applied before
}

// A notice is a mark, whenever it is made.
type notice struct {
	node, name string
	args       [3]uint64
}

func (f *focus) observationFacts() (facts []*fact) {
	o := &observer{
		focus: f, backing: f.backingMarks(), entries: f.entries(),
		backers: map[uint64][]*trace.Event{}, epochs: map[string]uint64{}, reported: map[string]map[string]bool{},
		crashed: map[string]bool{}, noticed: map[notice]bool{},
	}
	for i := range f.events {
		e := &f.events[i]
		if e.Kind != trace.ObservedEvent {
			continue
		}
		one := newFact(e, "", 0, e.Observation.Kind.String()+e.Type)
		o.weigh(one)
		switch {
		case f.isCulprit(e) && observes(e, trace.Restarts):
			continue // The ending tells of it.
		case f.isCulprit(e):
			one.weight = breaks
			f.addCarrier(one, e)
		case e == f.lastProgress && f.log(e) != "":
			f.addCarrier(one, e)
		}
		if o.keeps(one) {
			o.word(one)
			facts = append(facts, one)
		}
	}
	return facts
}

// keeps reports whether a fact is worth telling, or must be counted among the repeats of a mark that was.
func (o *observer) keeps(one *fact) bool {
	e := one.event
	if e.Observation.Kind != trace.Marks {
		return one.weight >= worthTelling
	}
	key := notice{e.Node, e.Type, e.Observation.Args}
	if p, declared := o.phrase(e); declared { // Arguments that the words leave out make no difference.
		clear(key.args[min(len(p.placeholders), len(key.args)):])
	}
	if one.weight >= worthTelling {
		o.noticed[key] = true
	}
	return o.noticed[key]
}

func (o *observer) weigh(one *fact) {
	e := one.event
	args := e.Observation.Args
	switch e.Observation.Kind {
	case trace.Leads:
		one.weight, one.accounts = central-5, []int{e.ID}
		if o.focus.epochs[args[0]] {
			one.weight = central + 10
		}
		o.epochs[e.Node], o.crashed[e.Node] = args[0], false
	case trace.Enters:
		if args[0] < o.epochs[e.Node] {
			one.weight, one.what = central+10, o.setback(e)
		}
		o.epochs[e.Node], o.crashed[e.Node] = args[0], false
	case trace.StopsLeading:
		if o.focus.epochs[args[0]] {
			one.weight = background
		}
	case trace.Commits, trace.Applies:
		one.weight = o.weighEntry(e)
	case trace.Restores:
		if o.violation.Check != checkers.ElectionSafety && o.concerns(e.Node) {
			one.weight = background
		}
	case trace.Restarts:
		one.weight = background
		if o.concerns(e.Node) || len(o.Scenario.Faults) <= few {
			one.weight = related + 10
		}
	case trace.Crashes:
		o.crashed[e.Node] = true
		if args[0] > 0 && !o.isByFault(e) {
			one.weight = related
		}
	case trace.Halts:
		one.weight = related
	case trace.Marks:
		one.weight, one.solo = o.weighMark(e), o.backing[e.Type]
	}
}

// setback words a node's entering an earlier epoch than it has been in. After a crash it does not come from that one.
func (o *observer) setback(e *trace.Event) string {
	was := o.Epoch + " " + sim.FormatEpoch(o.epochs[e.Node])
	if o.crashed[e.Node] {
		return o.Observation(e) + ", though it was in " + was + " before it crashed"
	}
	return "goes back from " + was + " to " + sim.FormatEpoch(e.Observation.Args[0])
}

// weighEntry prefers the commit, which names the requests in it, and is told only once for each node.
func (o *observer) weighEntry(e *trace.Event) int {
	index := e.Observation.Args[0]
	answers := e.Cause == o.handler && o.violation.OfHistory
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
	o.reported[e.Node][key] = true
	if o.concerns(e.Node) {
		return central - 10
	}
	return related
}

func (o *observer) weighMark(e *trace.Event) int {
	index, hasIndex := o.argument(e, "index")
	epoch, hasEpoch := o.argument(e, "epoch")
	named, hasNode := o.argument(e, "node")
	seq, _ := o.argument(e, "n")
	_, hasNodes := o.argument(e, "nodes")
	if o.backing[e.Type] {
		o.backers[epoch] = append(o.backers[epoch], e)
		if o.violation.Epoch != nil && o.focus.epochs[epoch] {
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
	if o.concerns(e.Node) {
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
	one.gist = one.what
	args := e.Observation.Args
	switch e.Observation.Kind {
	case trace.Leads:
		o.wordElection(one)
	case trace.Commits:
		if requests := o.entries[[2]uint64{args[0], args[1]}]; requests != nil {
			one.what += " (" + strings.Join(requests, ", ") + ")"
		}
		if one.weight == breaks {
			one.what += o.logChange(e)
		}
	case trace.Restarts:
		one.what += o.forgotten(e)
	}
}

// wordElection says who backed a leader or, if nobody did, what made it lead.
func (o *observer) wordElection(one *fact) {
	e := one.event
	var backers []string
	var marks []*trace.Event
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
	if backers == nil && one.details == nil {
		o.addCarrier(one, e)
	}
	if one.weight != breaks {
		one.what += o.log(e) + prefixed(", backed by ", enumerate(backers))
	}
}

// backs reports whether a mark is about the epoch in which a node leads, and about no other node.
func (f *focus) backs(mark, leads *trace.Event) bool {
	epoch, hasEpoch := f.argument(mark, "epoch")
	named, hasNode := f.argument(mark, "node")
	if !observes(mark, trace.Marks) || !hasEpoch || epoch != leads.Observation.Args[0] {
		return false
	}
	if !hasNode {
		return true
	}
	// Twins share the name in the mark. It is about the one that asked.
	leader, asked := trace.IdentityOf(leads.Node), f.input(mark)
	return sim.ID(named) == leader && (asked == nil || asked.Peer == leads.Node || trace.IdentityOf(asked.Peer) != leader)
}

// backingMarks finds out what a vote is called: it is what a node last reports as it sends the message that makes another lead.
func (f *focus) backingMarks() map[string]bool {
	names := map[string]bool{}
	for i := range f.events {
		leads := &f.events[i]
		if !observes(leads, trace.Leads) {
			continue
		}
		if sent := f.origin(leads); sent != nil {
			recent := f.before(sent)
			mark := latest(recent[max(len(recent)-nearby, 0):], func(e *trace.Event) bool {
				return e.Cause == sent.Cause && e.Node == sent.Node && f.backs(e, leads)
			})
			if mark != nil {
				names[mark.Type] = true
			}
		}
	}
	return names
}

// entries names the requests in each entry that the story is about: those that a node which holds it applies at its index.
func (f *focus) entries() map[[2]uint64][]string {
	entries := map[[2]uint64][]string{}
	digests := map[string]map[uint64]uint64{} // what each instance has committed since it started, by index
	for i := range f.Events {
		e := &f.Events[i]
		args := e.Observation.Args
		switch {
		case observes(e, trace.Crashes):
			delete(digests, e.Node)
		case observes(e, trace.Commits) && f.indexes[args[0]]:
			if digests[e.Node] == nil {
				digests[e.Node] = map[uint64]uint64{}
			}
			digests[e.Node][args[0]] = args[1]
		case observes(e, trace.Applies) && f.indexes[args[0]]:
			digest, committed := digests[e.Node][args[0]]
			key, name := [2]uint64{args[0], digest}, requestName(e.Observation.Peer, args[1])
			if committed && !slices.Contains(entries[key], name) {
				entries[key] = append(entries[key], name)
			}
		}
	}
	return entries
}

// forgotten compares the state of a node that restarts with the one that it had at its crash. Its role and its times always
// change. If the crash cut a handler short, a difference may be that handler's work, so only the new values are given.
func (f *focus) forgotten(restart *trace.Event) string {
	crash := lastCrash(f.before(restart), restart.Node)
	if crash == nil {
		return ""
	}
	was := f.stateBefore(crash)
	var changes []string
	for _, now := range f.stateAfter(restart) {
		i := slices.IndexFunc(was, func(then sim.Field) bool { return then.Name == now.Name })
		switch {
		case i < 0 || was[i].Value == now.Value || now.Name == "role" || isTime(was[i].Value):
		case crash.Midway:
			changes = append(changes, now.Name+" "+tail(now.Value))
		default:
			changes = append(changes, now.Name+" "+tail(was[i].Value)+" → "+tail(now.Value))
		}
	}
	return enclosed(" [", strings.Join(changes, "; "), "]")
}

func isTime(value string) bool {
	_, err := time.ParseDuration(value)
	return err == nil && value != "0"
}
