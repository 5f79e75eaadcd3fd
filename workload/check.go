package workload

import (
	"io"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers/linear"
)

// A Check judges what the clients of a service saw. Name and Judge are needed.
//
// Its functions are given a run's calls in the order in which they began, and must not change them.
type Check struct {
	// Name is what a failure is called, such as "unique-ids".
	Name string
	// Judge returns nil if the history passes, an [*Undecided] if it cannot tell, and otherwise why it fails:
	// an [*Anomaly], to name the operations at fault. It must be deterministic. It is also given the histories
	// of runs that the shrinker has cut down, in which any operation may be missing.
	Judge func(history []*Call) error

	// KeyValue translates the history into gets, puts, appends and cas. Without it, simrun refuses --history.
	KeyValue func(history []*Call) ([]linear.Op, error)
	// Picture draws the history as HTML, with notes on the scale of its stamps, for the History tab of a run's page.
	// It may write nothing.
	Picture func(w io.Writer, history []*Call, notes []porcupine.Annotation) error
}

// An Anomaly is something in a history that the service does not allow.
type Anomaly struct {
	Reason string
	Blamed []*Call // the few operations that show it, which the story then tells
}

// Error returns the reason.
func (a *Anomaly) Error() string { return a.Reason }

// Undecided says that a check can neither pass nor fail a history. The run's verdict is then unknown.
type Undecided struct{ Reason string }

// Error returns the reason.
func (u *Undecided) Error() string { return u.Reason }
