package workload

import (
	"fmt"
	"slices"
	"sort"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
)

// A linearizer decides whether some calls are linearizable. Those that have not returned may take effect or not,
// even if they failed. The witness is of places among these calls.
type linearizer func(calls []*Call) linear.Result

// judge is the Judge of a check for linearizability.
func (linearize linearizer) judge(history []*Call) error {
	failed := failures(history)
	err := linearize.judgeWithout(history, failed)
	_, broken := err.(*Anomaly) //nolint:errorlint // It was made here, and is not wrapped.
	if !broken || len(failed) == 0 {
		return err
	}

	// A failed operation may be the cause, by having taken effect. The more of them are ruled out, the harder
	// the history is to linearize, so bisection finds the first whose failure cannot be believed.
	believed := sort.Search(len(failed), func(n int) bool { return linearize.judgeWithout(history, failed[:n]) != nil })
	anomaly, broken := linearize.judgeWithout(history, failed[:believed]).(*Anomaly) //nolint:errorlint // As above.
	if !broken {
		return err
	}
	if believed > 0 {
		culprit := failed[believed-1]
		anomaly.Reason += fmt.Sprintf("; %s would explain it, but %s", culprit.Op, wire.WithReason("failed", culprit.Reason))
		anomaly.Blamed = append(anomaly.Blamed, culprit)
	}
	return anomaly
}

// judgeWithout judges a history as if some of its calls, which are in its order, had never been made.
func (linearize linearizer) judgeWithout(history, absent []*Call) error {
	calls := without(history, absent)
	result := linearize(calls)
	switch result.Verdict {
	case linear.Pass:
		return nil
	case linear.Unknown:
		return &Undecided{Reason: result.Reason}
	}
	anomaly := &Anomaly{Reason: result.Reason}
	for _, place := range result.Witness {
		anomaly.Blamed = append(anomaly.Blamed, calls[place])
	}
	return anomaly
}

func failures(history []*Call) (failed []*Call) {
	for _, c := range history {
		if c.Outcome == Failed {
			failed = append(failed, c)
		}
	}
	return failed
}

// without returns a history less some of its calls, which are in its order.
func without(history, absent []*Call) []*Call {
	if len(absent) == 0 {
		return history
	}
	var rest []*Call
	for _, c := range history {
		if len(absent) > 0 && c == absent[0] {
			absent = absent[1:]
		} else {
			rest = append(rest, c)
		}
	}
	return rest
}

// resultStamp returns when a call got its result, or [linear.Pending] if it has none.
func resultStamp(c *Call) int64 {
	if !c.Returned() {
		return linear.Pending
	}
	return c.ReturnStamp
}

// mostFailureNotes is how many failed operations a picture shows.
const mostFailureNotes = 200

// withFailureNotes adds the latest failed operations to the notes of a picture. They have no place in a linearization.
func withFailureNotes(notes []porcupine.Annotation, failed []*Call) []porcupine.Annotation {
	notes = slices.Clone(notes)
	for _, c := range failed[max(len(failed)-mostFailureNotes, 0):] {
		notes = append(notes, porcupine.Annotation{
			Tag:         c.Client.String() + " failed",
			Start:       c.CallStamp,
			End:         c.ReturnStamp,
			Description: c.Op.String(),
			Details:     c.Reason,
		})
	}
	return notes
}
