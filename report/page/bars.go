package page

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/report"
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
	Row         int // maxRows if it has no bar of its own, and is counted in crowds
	Kind, Text  string
	Lanes       []int64
}

// A crowd is a bar that stands for all the faults of some stretch for which there is no row.
type crowd struct{ From, To, Row, Count int }

func (d *data) addFaults(r *report.Recording) {
	for _, span := range r.Faults() {
		f := fault{Lasts: span.Lasts, Ends: span.End != nil, Kind: shown(span.Start.Type), Text: shown(span.Text), Lanes: []int64{}}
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

// stack gives rows to faults, which are in order, and returns the crowds of those that get none.
func stack(faults []fault) []crowd {
	var tails []*fault       // the last in each row
	changes := map[int]int{} // in the number of faults with no row, by event
	for i := range faults {
		f := &faults[i]
		f.Row = freeRow(tails, f.From)
		switch f.Row {
		case maxRows:
			changes[f.From]++
			changes[max(f.To, f.From+1)]--
		case len(tails):
			tails = append(tails, f)
		default:
			tails[f.Row] = f
		}
	}
	var crowds []crowd
	count, from := 0, 0
	for _, at := range slices.Sorted(maps.Keys(changes)) {
		if count > 0 {
			crowds = append(crowds, crowd{From: from, To: at, Row: maxRows, Count: count})
		}
		count, from = count+changes[at], at
	}
	return crowds
}

// freeRow returns a row in which no bar reaches an event, or maxRows if there is none.
func freeRow(tails []*fault, at int) int {
	roomy := slices.IndexFunc(tails, func(f *fault) bool { return f.To < at && (f.Lasts || f.From+nameRoom <= at) })
	if roomy >= 0 {
		return roomy
	}
	if len(tails) < usualRows {
		return len(tails)
	}
	row := len(tails)
	for i, f := range tails {
		if f.To < at && (row == len(tails) || f.From < tails[row].From) {
			row = i
		}
	}
	return row
}
