package page

// This file draws the clients' history, with the faults as notes above it. That picture has no times, only stamps
// that count calls and returns, so the stamps are spread apart to make room for the ends of faults between them.

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/checkers/linear"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	// maxNotes is the most faults in the picture.
	maxNotes = 100
	// spread leaves room for both ends of every note between two stamps.
	spread     = 2*maxNotes + 1
	noteColour = "#f3e3b8"
)

// drawHistory returns the picture that the service's check draws of the run's history, or nothing if there is none.
func drawHistory(r *recording.Recording) (string, error) {
	check := clients.CheckOf(r.Target.Service(r.Scenario.Workload.Service))
	if len(r.Result.History) == 0 || check.Picture == nil {
		return "", nil
	}
	if v := r.Result.Violation; v != nil && v.Check == checkers.Panic && v.Nodes == 0 {
		return "", nil // No node panicked, so it may have been a model, which drawing would call again.
	}
	history := make([]*workload.Call, len(r.Result.History))
	for i, call := range r.Result.History {
		wide := *call
		wide.CallStamp = widen(call.CallStamp)
		wide.ReturnStamp = widen(call.ReturnStamp)
		history[i] = &wide
	}
	var picture strings.Builder
	err := check.Picture(&picture, history, faultNotes(r))
	return picture.String(), err
}

func widen(stamp int64) int64 {
	if stamp == linear.Pending {
		return stamp
	}
	return stamp * spread
}

// faultNotes places the latest faults among the stamps of the history, which count its calls and returns.
func faultNotes(r *recording.Recording) (notes []porcupine.Annotation) {
	spans := r.Spans()
	spans = spans[max(len(spans)-maxNotes, 0):]
	axis := newStampAxis(r, spans)
	var takenUntil []time.Duration // for each row
	for _, s := range spans {
		start, end := s.Start.At, endOf(r, s)
		row := slices.IndexFunc(takenUntil, func(until time.Duration) bool { return until < start })
		if row < 0 {
			row = len(takenUntil)
			takenUntil = append(takenUntil, 0)
		}
		takenUntil[row] = end
		notes = append(notes, porcupine.Annotation{
			Tag:             fmt.Sprint("faults ", row+1),
			Start:           axis.place(start),
			End:             axis.place(end),
			Description:     shown(s.Text),
			Details:         fmt.Sprintf("from %.3fs", start.Truncate(time.Millisecond).Seconds()),
			BackgroundColor: noteColour,
		})
	}
	return notes
}

// endOf returns until when a fault is known to be in force.
func endOf(r *recording.Recording, s *recording.Span) time.Duration {
	switch {
	case s.End != nil:
		return s.End.At
	case !s.Lasts:
		return s.Start.At
	case r.LacksEnd(): // The history goes on beyond the recording, and the fault may not.
		return r.Events.Last().At
	default:
		return math.MaxInt64
	}
}

// A stampAxis has the sorted times of a history's stamps, and of the starts and ends of faults.
type stampAxis struct{ stamps, faultEdges []time.Duration }

func newStampAxis(r *recording.Recording, spans []*recording.Span) (axis stampAxis) {
	for _, call := range r.Result.History {
		axis.stamps = append(axis.stamps, call.Op.At)
		if call.ReturnStamp != linear.Pending {
			axis.stamps = append(axis.stamps, call.End)
		}
	}
	for _, s := range spans {
		axis.faultEdges = append(axis.faultEdges, s.Start.At, endOf(r, s))
	}
	slices.Sort(axis.stamps)
	slices.Sort(axis.faultEdges)
	return axis
}

// place puts the start or end of a fault after the stamps that precede it, and in order among the other faults.
func (axis stampAxis) place(at time.Duration) int64 {
	earlierStamps, _ := slices.BinarySearch(axis.stamps, at)
	earlierEdges, _ := slices.BinarySearch(axis.faultEdges, at)
	return widen(int64(earlierStamps)) + 1 + int64(earlierEdges)
}
