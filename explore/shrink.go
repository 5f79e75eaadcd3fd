package explore

import (
	"context"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/shrink"
	"github.com/quorumsim/quorumsim/scenario"
)

// Errors of [Shrink].
var (
	ErrPasses   = shrink.ErrPasses   // the scenario does not fail
	ErrUnsteady = shrink.ErrUnsteady // it does not fail the same way each time
)

// Shrink returns the smallest scenario that it can find which fails the same check as s, at the same panic site.
// It keeps what s pins. If s is within what the target claims to survive, so is the result;
// if s is not, the result breaks no limit that s keeps.
// The result lists every cause: its operations, and each message that was lost, delayed or duplicated.
// Its budget is in simulated events, so the result is the same on every machine.
func Shrink(ctx context.Context, t *scenario.Target, s *scenario.Scenario) (*Shrunk, error) {
	original, smallest, err := shrink.Scenario(ctx, t, s)
	if err != nil {
		return nil, err
	}
	return &Shrunk{Scenario: smallest.Scenario, From: sizeOf(original), To: sizeOf(smallest)}, nil
}

// Shrunk is a failing scenario made small.
type Shrunk struct {
	Scenario *scenario.Scenario `json:"-"` // with its outcome recorded
	From, To Size
}

// String returns "shrunk from 31 faults, 40 operations and 4,812 events to 1 fault, 2 operations and 58 events".
func (s *Shrunk) String() string { return "shrunk from " + s.From.words() + " to " + s.To.words() }

// Size measures a failing run.
type Size struct{ Faults, Operations, Events int }

func sizeOf(run shrink.Run) Size {
	return Size{Faults: len(run.Scenario.Faults), Operations: len(run.Result.History), Events: run.Result.Events}
}

func (z Size) words() string {
	return text.Count(z.Faults, "fault") + ", " + text.Count(z.Operations, "operation") + " and " + text.Count(z.Events, "event")
}
