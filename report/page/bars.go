package page

// This file places faults as bars above the lanes, in rows so that none overlap.

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
)

const (
	// usualRows is how many rows of bars are opened only to give names room, and maxRows how many to keep bars apart.
	usualRows = 5
	maxRows   = 10
	// nameRoom is about how many events the name of a fault that is over at once reaches across.
	nameRoom = 400
)

// A fault is a bar above the lanes. Bars in one row never overlap.
type fault struct {
	From, To    int // events; To is From if it is over at once, and one past the last event if it does not end
	Lasts, Ends bool
	Row         int // maxRows if it has no bar of its own, and is counted in an overflow
	Kind, Text  string
	Lanes       []int64
}

// An overflow is a bar that stands for all the faults of some stretch for which there is no row.
type overflow struct{ From, To, Row, Count int }

func (d *data) addFaults(r *recording.Recording) {
	for _, span := range r.Spans() {
		f := fault{
			Lasts: span.Lasts,
			Ends:  span.End != nil,
			Kind:  shown(span.Start.Type),
			Text:  shown(span.Text),
			Lanes: []int64{},
		}
		f.From, _ = r.Place(span.Start.ID)
		switch {
		case f.Ends:
			f.To, _ = r.Place(span.End.ID)
		case f.Lasts:
			f.To = len(r.Events)
		default:
			f.To = f.From
		}
		for _, name := range span.Start.Involved {
			if lane := d.lane(name); lane >= 0 {
				f.Lanes = append(f.Lanes, lane)
			}
		}
		d.Faults = append(d.Faults, f)
	}
}

// assignRows gives rows to faults, which are in order, and returns the bars that stand for those that get none.
func assignRows(faults []fault) []overflow {
	var lastInRow []*fault
	changes := map[int]int{} // in the number of faults with no row, by event
	for i := range faults {
		f := &faults[i]
		f.Row = freeRow(lastInRow, f.From)
		switch f.Row {
		case maxRows:
			changes[f.From]++
			changes[max(f.To, f.From+1)]--
		case len(lastInRow):
			lastInRow = append(lastInRow, f)
		default:
			lastInRow[f.Row] = f
		}
	}
	return overflows(changes)
}

// overflows makes a bar of each stretch in which the same number of faults has no row.
func overflows(changes map[int]int) (bars []overflow) {
	count, from := 0, 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		if count > 0 {
			bars = append(bars, overflow{From: from, To: at, Row: maxRows, Count: count})
		}
		count += changes[at]
		from = at
	}
	return bars
}

// freeRow returns a row in which no bar reaches an event, or maxRows if there is none.
// It prefers one with room for the last name in it, then a new one, then the one whose last bar is oldest.
func freeRow(lastInRow []*fault, at int) int {
	roomy := slices.IndexFunc(lastInRow, func(f *fault) bool { return f.To < at && (f.Lasts || f.From+nameRoom <= at) })
	if roomy >= 0 {
		return roomy
	}
	if len(lastInRow) < usualRows {
		return len(lastInRow)
	}
	row := len(lastInRow)
	for i, f := range lastInRow {
		if f.To < at && (row == len(lastInRow) || f.From < lastInRow[row].From) {
			row = i
		}
	}
	return row
}
