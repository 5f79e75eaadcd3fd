package story

// This file puts a story together: the setting, the weightiest facts that fit, and a count of what did not.

import (
	"cmp"
	"slices"

	"github.com/quorumsim/quorumsim/internal/reporting/recording"
)

const (
	// maxLines leaves room for the violation, a line on shrinking and the command to replay on a screen of 25.
	maxLines = 22
	// maxCandidates bounds the facts that are tried, since each try lays out the whole story again.
	maxCandidates = 150
)

// A Line is a line of a story.
type Line struct {
	Time   string // empty if the line goes on from the one before, or is about the whole run
	Text   string
	Events []int // the IDs of what it tells; nil if it is about the whole run
	Breaks bool  // it tells what breaks the promise
}

// Tell returns the story of a run, or nil if the run did not fail.
func Tell(r *recording.Recording) []Line {
	if r.Result.Violation == nil {
		return nil
	}
	f := newFocus(r)
	lines := f.settingLines()
	room := maxLines - len(lines)

	ranked := f.rank(f.gatherFacts())
	countable := f.countableEvents()
	told := f.choose(ranked, room)
	if f.leftOut(countable, told) != "" {
		told = f.choose(ranked, room-1) // Saying so takes a line.
	}

	lines = append(lines, f.lines(f.layOut(told))...)
	if rest := f.leftOut(countable, told); rest != "" {
		lines = append(lines, Line{Text: rest})
	}
	return lines
}

// choose returns the weightiest facts that fit into so many lines, in order of time. It goes on after one that
// does not fit, since a later one may share a line with a fact that is told already.
func (f *focus) choose(ranked []*fact, room int) (told []*fact) {
	for _, candidate := range ranked[:min(len(ranked), maxCandidates)] {
		if candidate.weight < worthTelling {
			break
		}
		extended := append(slices.Clone(told), candidate)
		slices.SortStableFunc(extended, func(a, b *fact) int { return cmp.Compare(a.order, b.order) })
		if lineCount(f.layOut(extended)) <= room {
			told = extended
		}
	}
	return told
}
