package story

import (
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// This file makes facts of the messages that were lost, repeated, delayed or false. A message is told
// when it arrives, since that is when it matters; one that never arrives, and a lie, when it is sent.

// messageFacts weighs messages by what they brought about, which is among the facts of nodes.
func (f *focus) messageFacts(ofNodes []*fact) (facts []*fact) {
	effects := f.effectsOfMessages(ofNodes)
	neverArrives := f.delayedPastTheEnd()
	toldAsTrigger := map[int]bool{} // by the ID of an arrival
	for _, one := range ofNodes {
		if one.detail != "" {
			toldAsTrigger[one.event.Cause] = true
		}
	}
	weigh := func(sent *event) weight { return f.weighMessage(sent, effects[sent.ID]) }

	lies := newLieCollector(f.hasFewFaults())
	for e := range f.tellable.All {
		switch {
		case e.Kind == trace.SentEvent && e.Fate&trace.Dropped != 0:
			facts = append(facts, undeliveredFact(e, "is lost", weigh(e)))
		case isLie(e):
			lies.add(e, weigh(e))
		case neverArrives[e.ID]:
			facts = append(facts, undeliveredFact(e, "is held up", weigh(e)))
		case f.arrivesLateOrAgain(e) && !f.isCulprit(e):
			one := f.arrivalFact(e, weigh(f.Cause(e)), disturbanceTopic)
			if toldAsTrigger[e.ID] { // It is kept only so that a count of its repeats is right.
				one.weight = 0
			}
			facts = append(facts, one)
		}
	}
	return append(facts, lies.facts()...)
}

// effectsOfMessages returns, by the ID of a send, the greatest weight among the facts that the message triggered.
func (f *focus) effectsOfMessages(ofNodes []*fact) map[int]weight {
	effects := map[int]weight{}
	for _, one := range ofNodes {
		sent := f.TriggerSent(one.event)
		if sent != nil && !one.closing {
			effects[sent.ID] = max(effects[sent.ID], one.weight)
		}
	}
	return effects
}

// delayedPastTheEnd returns the IDs of the delayed messages that are still under way at the failure.
func (f *focus) delayedPastTheEnd() map[int]bool {
	underWay := map[int]bool{}
	for e := range f.tellable.All {
		switch {
		case e.Kind == trace.SentEvent && e.Fate&trace.Delayed != 0:
			underWay[e.ID] = true
		case e.Kind == trace.ReceivedEvent:
			delete(underWay, e.Cause)
		}
	}
	return underWay
}

func (f *focus) arrivesLateOrAgain(e *event) bool {
	if e.Kind != trace.ReceivedEvent {
		return false
	}
	sent := f.Cause(e)
	return sent != nil && sent.Fate&(trace.Duplicated|trace.Delayed) != 0
}

func (f *focus) weighMessage(sent *event, effect weight) weight {
	if f.hasFewFaults() && f.incidents.aimed.explains(sent) {
		return needed
	}
	w := max(marginal, min(effect, maxMessageEffect))
	if f.Target.Processes { // A segment is sent again, and says nothing to a reader. What counts is that its connection stalls.
		return marginal
	}
	if hops, inCausalChain := f.causalChain[sent.ID]; inCausalChain {
		w = max(w, central-penaltyPerHop*weight(hops))
	}
	return w
}

func undeliveredFact(sent *event, fate string, w weight) *fact {
	message := sent.Type + " from " + sent.Node + " to " + sent.Peer
	contents := wording.Prefixed(": ", sent.Text)
	one := newFact(sent, message+" "+fate+contents, w, disturbanceTopic)
	one.node = "" // The message is the subject.
	one.bareWords = message + contents
	one.covers = []int{sent.ID}
	return one
}
