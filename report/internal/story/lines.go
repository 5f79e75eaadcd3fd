package story

// This file writes out the sentences that layout.go has arranged.

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

const (
	// maxWidth is the most characters of a line's text.
	maxWidth = 170
	// A target whose time-out is below fineTimeout has its times written in microseconds, and not in milliseconds.
	fineTimeout = 50 * time.Millisecond
)

// A verbForm says how to tell that other nodes do the same as the first.
type verbForm uint8

const (
	actionVerb  verbForm = iota // "n1 restarts; so does n2"
	stateVerb                   // "n1 is down; so is n2"
	unknownVerb                 // the words are the target's own: "n1 has prepared …; likewise n2"
)

func (v verbForm) introduce(others int) string {
	switch {
	case v == unknownVerb:
		return "likewise"
	case v == stateVerb && others == 1:
		return "so is"
	case v == stateVerb:
		return "so are"
	case others == 1:
		return "so does"
	default:
		return "so do"
	}
}

func (f *focus) lines(sentences []sentence) (lines []Line) {
	for _, s := range sentences {
		line := Line{Time: f.clock(s.first().at), Text: f.sentenceText(s)}
		for _, one := range slices.Concat(s...) {
			line.Events = append(line.Events, one.event.ID)
			line.Breaks = line.Breaks || one.breaksPromise()
		}
		lines = append(lines, line)
		if s.last().detail != "" {
			lines = append(lines, detailLine(s.last()))
		}
	}
	return lines
}

// detailLine points at the cause of the fact's event, since a detail tells of that.
func detailLine(one *fact) Line {
	id := one.event.Cause
	if id == 0 {
		id = one.event.ID
	}
	return Line{Text: fit("  "+one.detail, maxWidth), Events: []int{id}}
}

// sentenceText cuts the main clause of a sentence that is too long, and keeps how often and by whom else it is done.
func (f *focus) sentenceText(s sentence) string {
	ending := s.last().repeats + s.otherNodesClause()
	var end time.Duration
	for _, one := range slices.Concat(s...) {
		end = max(end, one.at)
	}
	if end-s.first().at > f.moment() {
		ending += ", by " + f.clock(end)
	}
	room := max(maxWidth-len(ending), maxWidth/2)
	return fit(s.mainClause(), room) + ending
}

// mainClause says what the first node of a sentence does.
func (s sentence) mainClause() string {
	var actions []string
	for _, group := range s {
		actions = append(actions, group[0].words)
	}
	clause := strings.Join(actions, ", then ")
	if s.first().node == "" {
		return clause
	}
	return s.first().node + " " + clause
}

// otherNodesClause says who else does the same, if anyone does.
func (s sentence) otherNodesClause() string {
	others := s[0].otherNodes()
	if len(others) == 0 {
		return ""
	}
	verb := s.first().verb
	for _, group := range s {
		if group[0].verb != verb {
			verb = unknownVerb
		}
	}
	return "; " + verb.introduce(len(others)) + " " + wording.List(others)
}

// fit makes words safe for a terminal, and cuts them to a width. Escapes make a text longer, so it is cut again.
func fit(words string, width int) string {
	safe := text.Printable(text.Clip(words, width))
	return text.Clip(safe, width)
}

// clock writes a time with as many digits as the target's time scale needs.
func (f *focus) clock(at time.Duration) string {
	seconds, fraction := at/time.Second, at%time.Second
	if f.Result.Timeout < fineTimeout {
		return fmt.Sprintf("%d.%06ds", seconds, fraction/time.Microsecond)
	}
	return fmt.Sprintf("%d.%03ds", seconds, fraction/time.Millisecond)
}
