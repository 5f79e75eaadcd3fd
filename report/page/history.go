package page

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
	"github.com/quorumsim/quorumsim/report"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	// maxNotes is the most faults in the picture of a history, and spread leaves room for their ends between two stamps.
	maxNotes = 100
	spread   = 2*maxNotes + 1
)

// drawHistory returns the picture that the service's check draws of the run's history, or nothing if there is none.
func drawHistory(r *report.Recording) (string, error) {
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
func faultNotes(r *report.Recording) (notes []porcupine.Annotation) {
	spans := r.Faults()
	spans = spans[max(len(spans)-maxNotes, 0):]
	var stamps, ends []time.Duration
	for _, call := range r.Result.History {
		stamps = append(stamps, call.Op.At)
		if call.ReturnStamp != linear.Pending {
			stamps = append(stamps, call.End)
		}
	}
	until := func(s report.Span) time.Duration {
		switch {
		case s.End != nil:
			return s.End.At
		case !s.Lasts:
			return s.Start.At
		case r.LastStep < r.Result.Events: // The history goes on beyond the recording, and the fault may not.
			return r.Events[len(r.Events)-1].At
		}
		return math.MaxInt64
	}
	for _, s := range spans {
		ends = append(ends, s.Start.At, until(s))
	}
	slices.Sort(stamps)
	slices.Sort(ends)
	place := func(at time.Duration) int64 {
		stamp, _ := slices.BinarySearch(stamps, at)
		rank, _ := slices.BinarySearch(ends, at)
		return widen(int64(stamp)) + 1 + int64(rank)
	}
	var rows []time.Duration // until when each is taken
	for _, s := range spans {
		row := slices.IndexFunc(rows, func(taken time.Duration) bool { return taken < s.Start.At })
		if row < 0 {
			row, rows = len(rows), append(rows, 0)
		}
		rows[row] = until(s)
		notes = append(notes, porcupine.Annotation{
			Tag: fmt.Sprint("faults ", row+1), Start: place(s.Start.At), End: place(until(s)), BackgroundColor: "#f3e3b8",
			Description: shown(s.Text), Details: fmt.Sprintf("from %.3fs", s.Start.At.Truncate(time.Millisecond).Seconds()),
		})
	}
	return notes
}
