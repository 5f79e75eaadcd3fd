package story

// This file finds the culprits: the events that break the promise. A violation names only steps and operations,
// and one step has many events.

import (
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// culpritKinds gives the kind of observation by which a check is broken, for the checks that judge observations.
var culpritKinds = map[string]trace.Kind{
	checkers.ElectionSafety: trace.Leads,
	checkers.EpochOrder:     trace.Enters,
	checkers.Agreement:      trace.Commits,
	checkers.StateAgreement: trace.HasState,
	checkers.AtMostOnce:     trace.Applies,
	checkers.Validity:       trace.Applies,
	checkers.ApplyOrder:     trace.Applies,
}

func (f *focus) findCulprits() (culprits []*event) {
	kind, judgesObservations := culpritKinds[f.violation.Check]
	for e := range f.Events.All {
		var guilty bool
		switch {
		case e.Kind == trace.FailEvent: // That an operation failed can contradict an observation too.
			guilty = f.isNamedOperation(e)
		case judgesObservations:
			guilty = f.isNamedObservation(e, kind)
		default:
			guilty = f.isNamedOperation(e)
		}
		if guilty {
			culprits = append(culprits, e)
		}
	}
	if culprits != nil || len(f.violation.Steps) == 0 || f.isStall() {
		return culprits
	}
	// No event shows a panic or a broken invariant, so the input that led to it stands in.
	if input := f.Events.Latest(f.mayBeginFailingHandler); input != nil {
		return []*event{input}
	}
	return nil
}

// isNamedObservation reports whether an event is an observation that the violation names.
func (f *focus) isNamedObservation(e *event, kind trace.Kind) bool {
	if !e.Observes(kind) || !slices.Contains(f.violation.Steps, e.Step) || !f.violationNames(e.Node) {
		return false
	}
	switch {
	case kind == trace.Enters:
		return true
	case kind == trace.Leads:
		return f.epochs[epochOf(e)]
	case kind == trace.Applies && len(f.requests) > 0:
		return f.requests[appliedRequest(e)]
	default:
		return f.indexes[indexOf(e)]
	}
}

// isNamedOperation reports whether an event is the end of an operation that the violation names,
// or its beginning if it has no definite outcome.
func (f *focus) isNamedOperation(e *event) bool {
	if !slices.Contains(f.violation.Operations, e.Nth) {
		return false
	}
	return e.IsResponse() || e.Kind == trace.InvokeEvent && f.Result.History[e.Nth].ReturnStamp == linear.Pending
}

// mayBeginFailingHandler reports whether an event could begin the handler in which a node panicked or broke an invariant.
func (f *focus) mayBeginFailingHandler(e *event) bool {
	v := f.violation
	if !e.BeginsHandler() || !f.violationNames(e.Node) {
		return false
	}
	if e.Step > slices.Max(v.Steps) { // A node whose input has piled up goes on through it after the failure.
		return false
	}
	otherTwinPanicked := v.Check == checkers.Panic && f.Panicked != "" && e.Node != f.Panicked
	return !otherTwinPanicked
}

// violationNames reports whether an instance is of a node that the violation itself names.
func (f *focus) violationNames(instance string) bool {
	return f.violation.Nodes.Has(trace.IdentityOf(instance))
}

// failsInHandler reports whether the violation is a panic or a broken invariant, whose culprit begins a handler.
func (f *focus) failsInHandler() bool { return len(f.culprits) > 0 && f.culprits[0].BeginsHandler() }

func (f *focus) isCulprit(e *event) bool { return slices.Contains(f.culprits, e) }

func (f *focus) lastCulprit() *event { return f.culprits[len(f.culprits)-1] }
