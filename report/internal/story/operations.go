package story

// This file tells clients' operations: when each begins, and when one returns if its result breaks the promise.

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/workload"
)

// maxOperationsInFull is the most operations in a violation that get two lines each. More get one, at their return.
const maxOperationsInFull = 3

func (f *focus) operationFacts() (facts []*fact) {
	oneLineEach := len(f.violation.Operations) > maxOperationsInFull
	beginnings := map[int]int{} // the ID of each operation's first event, by its place in the history
	for e := range f.tellable.All {
		switch {
		case e.Kind == trace.InvokeEvent:
			beginnings[e.Nth] = e.ID
			toldAtReturn := oneLineEach && slices.Contains(f.violation.Operations, e.Nth) && !f.isCulprit(e)
			if !toldAtReturn {
				facts = append(facts, f.beginningFact(e))
			}
		case e.IsResponse() && f.isCulprit(e):
			one := f.returnFact(e)
			one.covers = append(one.covers, beginnings[e.Nth])
			if oneLineEach {
				one.words += " (begun at " + f.clock(f.Result.History[e.Nth].Op.At) + ")"
			}
			facts = append(facts, one)
		}
	}
	return facts
}

// operationFact returns a fact whose subject is the operation, as in "c1#2 begins: get x".
func (f *focus) operationFact(e *event, verb string, w weight) *fact {
	call := f.Result.History[e.Nth]
	one := newFact(e, wording.Request(call.Client, call.Seq)+" "+verb+": "+e.Text, w, operationTopic)
	one.node = ""
	return one
}

func (f *focus) beginningFact(e *event) *fact {
	one := f.operationFact(e, "begins", f.weighBeginning(e))
	one.covers = []int{e.ID}
	call := f.Result.History[e.Nth]
	switch {
	case !one.breaksPromise():
	case call.Outcome == workload.GivenUp:
		one.words += ", and is given up at " + f.clock(call.End)
	case f.Target.Processes: // Its earlier attempts may well have ended in errors.
		one.words += ", and gets no result"
	default: // Not "is never answered": it may well get redirections, or too few answers that agree.
		one.words += ", and never returns"
	}
	return one
}

func (f *focus) weighBeginning(e *event) weight {
	call := f.Result.History[e.Nth]
	switch {
	case f.isCulprit(e):
		return breaksPromise
	case slices.Contains(f.violation.Operations, e.Nth):
		return needed
	case f.requests[request{call.Client, call.Seq}]:
		return central
	case len(f.Result.History) <= fewOperations && f.violation.Epoch == nil: // Requests play no part in a dispute over an epoch.
		return related
	default:
		return marginal
	}
}

// returnFact tells a wrong result or a wrong refusal, and which node gave it.
func (f *focus) returnFact(e *event) *fact {
	verb := "returns"
	if e.Kind == trace.FailEvent {
		verb = "fails"
	}
	one := f.operationFact(e, verb, breaksPromise)
	reply := f.TriggerSent(e)
	if reply == nil {
		return one
	}
	one.words += ", answered by " + reply.Node
	if epoch, known := f.EpochAt(reply); known {
		one.words += " in " + f.Wording.EpochName(epoch)
	}
	// That a node answers on a client's request is no news. That it does so on a peer's message may be.
	trigger := f.TriggerSent(reply)
	if reply.Cause == f.lastHandler && trigger != nil && !trace.IdentityOf(trigger.Node).IsClient() {
		f.addTrigger(one, reply)
	}
	if one.detail != "" {
		one.detail = reply.Node + " answered " + one.detail
	}
	return one
}
