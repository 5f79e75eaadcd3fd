package report

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// isAimed reports whether a fault of the plan acts on one message. Reports show that message in its place.
func (r *Recording) isAimed(index int) bool {
	return index >= 0 && index < len(r.Scenario.Faults) && r.Scenario.Faults[index].Nth != 0 && r.Scenario.Faults[index].When == ""
}

// A Span is a fault in force.
type Span struct {
	Start, End *sim.Event // End is nil if it has none, or the run ends first
	Lasts      bool       // its kind is not over at once
}

// Faults returns the faults that started, in order, apart from those that act on a single message.
func (r *Recording) Faults() (spans []Span) {
	places, vocabulary := map[int]int{}, r.Target.Vocabulary(r.Scenario)
	for i := range r.Events {
		if e := &r.Events[i]; e.Kind == sim.FaultEvent && !r.isAimed(e.Nth) {
			places[e.ID] = len(spans)
			kind := vocabulary.Kind(e.Type)
			spans = append(spans, Span{Start: e, Lasts: (kind.Needs|kind.Takes)&faults.KeyFor != 0})
		} else if place, known := places[e.Cause]; known && e.Kind == sim.HealEvent {
			spans[place].End = e
		}
	}
	return spans
}

func (f *focus) faultFacts() (facts []*fact) {
	fired := map[int]bool{}
	for _, span := range f.Faults() {
		e, end := span.Start, span.End
		if e.ID > f.events[len(f.events)-1].ID {
			break
		}
		one := newFact(e, e.Text, related, faultNoun)
		if lost := lostWrites(f.crashes(e)); lost > 0 {
			one.what += ", losing " + text.Count(lost, "unsynced write")
			one.weight += 10
		}
		if end != nil {
			one.what += ", until " + f.clock(end.At)
			one.weight += f.remoteness(e.At) - f.remoteness(end.At) // What counts is how long ago it ended.
		} else if e.Takes == sim.Forever {
			one.what += ", for good"
		}
		if slices.ContainsFunc(e.Involved, func(name string) bool { return f.nodes.Has(sim.IdentityOf(name)) }) {
			one.weight += 15
		}
		if len(f.Scenario.Faults) <= few && !fired[e.Nth] {
			one.weight = needed
		}
		one.noun, fired[e.Nth] = faultNoun, true
		facts = append(facts, one)
	}
	return facts
}

// crashes returns the crashes that a fault brings about.
func (f *focus) crashes(fault *sim.Event) (crashes []*sim.Event) {
	later := f.after(fault)
	for i := 0; i < len(later) && later[i].Step == fault.Step && later[i].Kind != sim.FaultEvent; i++ {
		if e := &later[i]; observes(e, sim.Crashes) && slices.Contains(fault.Involved, e.Node) {
			crashes = append(crashes, e)
		}
	}
	return crashes
}

func lostWrites(crashes []*sim.Event) (lost uint64) {
	for _, e := range crashes {
		lost += e.Observation.Args[0]
	}
	return lost
}

func (f *focus) isToldByFault(crash *sim.Event) bool {
	fault := latest(f.before(crash), func(e *sim.Event) bool { return e.Kind == sim.FaultEvent || e.Step != crash.Step })
	return fault != nil && fault.Kind == sim.FaultEvent && slices.Contains(f.crashes(fault), crash)
}

// messageFacts tells of messages that were lost, repeated, late or false. One is worth as much as what it brought about.
func (f *focus) messageFacts(observed []*fact) (facts []*fact) {
	effects := map[int]int{} // by the ID of a send
	carriers, arrived := map[int]bool{}, map[int]bool{}
	for i := range f.events {
		if e := &f.events[i]; e.Kind == sim.ReceivedEvent {
			arrived[e.Cause] = true
		}
	}
	for _, one := range observed {
		if one.details != nil {
			carriers[one.event.Cause] = true
		}
		if sent := f.origin(one.event); sent != nil && !one.closing {
			effects[sent.ID] = max(effects[sent.ID], min(one.weight, central+10))
		}
	}
	tags := map[network.Incident]int{}
	for _, i := range f.Result.Incidents {
		tags[network.Incident{From: i.From, To: i.To, Type: i.Type, Nth: i.Nth}] = i.Tag
	}
	lies := map[[3]string]*lie{}
	for i := range f.events {
		e, sent := &f.events[i], &f.events[i]
		if e.Kind == sim.ReceivedEvent {
			sent = f.cause(e)
		}
		if sent == nil || sent.Kind != sim.SentEvent || sent.Fate&^sim.Cut == 0 {
			continue
		}
		weight := max(effects[sent.ID], marginal)
		if hops, led := f.chain[sent.ID]; led {
			weight = max(weight, central-5*hops)
		}
		tag, hit := tags[network.Incident{From: sent.Node, To: sent.Peer, Type: sent.Type, Nth: sent.Nth}]
		if hit && f.isAimed(tag) && len(f.Scenario.Faults) <= few {
			weight = needed
		}
		var one *fact
		switch {
		case e == sent && e.Fate&sim.Dropped != 0:
			one = newFact(e, e.Type+" from "+e.Node+" to "+e.Peer+" is lost"+prefixed(": ", e.Text), weight, mishapNoun)
			one.who = ""
		case e == sent && e.Fate&(sim.Altered|sim.Cut|sim.Duplicated) == sim.Altered:
			if one = f.tellLie(lies, e, weight); one != nil {
				facts = append(facts, one)
			}
			continue
		case e == sent && e.Fate&sim.Delayed != 0 && !arrived[e.ID]:
			one = newFact(e, e.Type+" from "+e.Node+" to "+e.Peer+" is held up"+prefixed(": ", e.Text), weight, mishapNoun)
			one.who = ""
		case e != sent && sent.Fate&(sim.Duplicated|sim.Delayed) != 0:
			if carriers[e.ID] || f.isCulprit(e) {
				continue // It is told with what it brought about.
			}
			one = newFact(e, "receives "+f.arrival(e), weight, mishapNoun)
		default:
			continue
		}
		if !hit || tag == network.ByChance || f.isAimed(tag) { // The others are counted with their fault.
			one.noun = mishapNoun
		}
		facts = append(facts, one)
	}
	return facts
}

// A lie is one falsehood, with all who are told it.
type lie struct {
	*fact
	audience []string
}

// tellLie returns the fact for an altered message, or nil if it only adds a listener to an earlier one.
func (f *focus) tellLie(lies map[[3]string]*lie, e *sim.Event, weight int) (fresh *fact) {
	key := [3]string{e.Node, e.Type, e.Text}
	l := lies[key]
	if l == nil {
		fresh = newFact(e, "", related, lieNoun+e.Type)
		if len(lies) < 2 && len(f.Scenario.Faults) <= few {
			fresh.weight = central
		}
		fresh.noun = lieNoun
		l = &lie{fact: fresh}
		lies[key] = l
	}
	if !slices.Contains(l.audience, e.Peer) {
		l.audience = append(l.audience, e.Peer)
	}
	l.weight = max(l.weight, weight)
	l.what = "lies to " + strings.Join(l.audience, ", ") + " in " + e.Type + " (" + e.Note + ")" + prefixed(": ", e.Text)
	return fresh
}

// operationFacts tells of an operation when it begins, or when it returns if what it returns breaks the promise.
func (f *focus) operationFacts() (facts []*fact) {
	history := f.Result.History
	crowded := len(f.violation.Operations) > 3 // Then each gets one line.
	for i := range f.events {
		e := &f.events[i]
		if e.Kind != sim.InvokeEvent && (e.Kind != sim.ReturnEvent || !f.isCulprit(e)) {
			continue
		}
		call := history[e.Nth]
		name := requestName(call.Client, call.Seq)
		one := newFact(e, name+" begins: "+e.Text, marginal, operationNoun)
		switch {
		case e.Kind == sim.ReturnEvent:
			one.what, one.weight = name+" returns: "+e.Text, breaks
			if reply := f.origin(e); reply != nil {
				one.what += ", answered by " + reply.Node + f.standing(reply)
				if asked := f.origin(reply); reply.Cause == f.handler && asked != nil && !sim.IdentityOf(asked.Node).IsClient() {
					one.details = []string{reply.Node + " answered " + f.carrier(reply)[0]}
				}
			}
			if crowded {
				one.what += " (begun at " + f.clock(call.Op.At) + ")"
			}
		case f.isCulprit(e):
			one.what, one.weight = one.what+", and gets no answer", breaks
		case slices.Contains(f.violation.Operations, e.Nth) && crowded:
			continue
		case slices.Contains(f.violation.Operations, e.Nth):
			one.weight = needed
		case f.requests[request{call.Client, call.Seq}]:
			one.weight = central
		case len(history) <= few/2 && f.violation.Epoch == nil:
			one.weight = related
		}
		if one.who = ""; e.Kind == sim.InvokeEvent {
			one.noun = operationNoun
		}
		facts = append(facts, one)
	}
	return facts
}

// standing says in which epoch a node is at an event.
func (f *focus) standing(e *sim.Event) string {
	if epoch, known := f.epochAt(e); known {
		return " in " + f.Epoch + " " + sim.FormatEpoch(epoch)
	}
	return ""
}
