package report

import (
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// operationFacts tells of an operation when it begins, or when it returns if what it returns breaks the promise.
func (f *focus) operationFacts() (facts []*fact) {
	crowded := len(f.violation.Operations) > 3 // Then each gets one line.
	begun := map[int]int{}                     // the ID of each operation's first event, by its place in the history
	for i := range f.events {
		e := &f.events[i]
		var one *fact
		switch {
		case e.Kind == trace.InvokeEvent:
			begun[e.Nth] = e.ID
			if crowded && slices.Contains(f.violation.Operations, e.Nth) && !f.isCulprit(e) {
				continue
			}
			one = f.invocation(e)
		case isResponse(e) && f.isCulprit(e):
			one = f.response(e)
			if crowded {
				one.what += " (begun at " + f.clock(f.Result.History[e.Nth].Op.At) + ")"
			}
		default:
			continue
		}
		one.who = "" // Its words name the client.
		one.accounts = append(one.accounts, begun[e.Nth])
		facts = append(facts, one)
	}
	return facts
}

// isResponse reports whether an event ends an operation with a definite outcome: a result, or a failure.
func isResponse(e *trace.Event) bool { return e.Kind == trace.ReturnEvent || e.Kind == trace.FailEvent }

func (f *focus) invocation(e *trace.Event) *fact {
	call := f.Result.History[e.Nth]
	one := newFact(e, requestName(call.Client, call.Seq)+" begins: "+e.Text, marginal, operationNoun)
	switch {
	case f.isCulprit(e) && call.Outcome == workload.GivenUp:
		one.what, one.weight = one.what+", and is given up at "+f.clock(call.End), breaks
	case f.isCulprit(e): // It may well get answers: redirections, or too few that agree.
		one.what, one.weight = one.what+", and never returns", breaks
	case slices.Contains(f.violation.Operations, e.Nth):
		one.weight = needed
	case f.requests[request{call.Client, call.Seq}]:
		one.weight = central
	case len(f.Result.History) <= few/2 && f.violation.Epoch == nil:
		one.weight = related
	}
	return one
}

func (f *focus) response(e *trace.Event) *fact {
	call := f.Result.History[e.Nth]
	verb := " returns: "
	if e.Kind == trace.FailEvent {
		verb = " fails: "
	}
	one := newFact(e, requestName(call.Client, call.Seq)+verb+e.Text, breaks, operationNoun)
	reply := f.origin(e)
	if reply == nil {
		return one
	}
	one.what += ", answered by " + reply.Node + f.standing(reply)
	asked := f.origin(reply)
	if reply.Cause == f.handler && asked != nil && !trace.IdentityOf(asked.Node).IsClient() {
		f.addCarrier(one, reply)
		one.details[0] = reply.Node + " answered " + one.details[0]
	}
	return one
}

// standing says in which epoch a node is at an event.
func (f *focus) standing(e *trace.Event) string {
	if epoch, known := f.epochAt(e); known {
		return " in " + f.Epoch + " " + sim.FormatEpoch(epoch)
	}
	return ""
}
