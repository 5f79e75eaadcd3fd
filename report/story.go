package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

const (
	// MaxLines is the most lines of a story. With the violation, what shrinking did and the command to replay, that is 25.
	MaxLines = 22
	// maxWidth is the most characters of a line's text.
	maxWidth = 170
	// shortlist is how many of the weightiest facts are tried.
	shortlist = 150
)

// Story runs a scenario again and tells how it came to fail, in at most [MaxLines] indented lines.
// They belong between the violation's message and the command to replay it. A run that does not fail has none.
func Story(t *scenario.Target, s *scenario.Scenario) ([]string, error) {
	r, err := Record(t, s)
	if err != nil {
		return nil, err
	}
	story := r.Story()
	width := 0
	for _, line := range story {
		width = max(width, len(line.Time))
	}
	var lines []string
	for _, line := range story {
		if line.Events == nil {
			lines = append(lines, "  "+line.Text)
		} else {
			lines = append(lines, fmt.Sprintf("  %*s  %s", width, line.Time, line.Text))
		}
	}
	return lines, nil
}

// A Line is a line of a story.
type Line struct {
	Time   string // empty if the line goes on from the one before, or is about the whole run
	Text   string
	Events []int // the IDs of what it tells; nil if it is about the whole run
	Breaks bool  // it tells what breaks the promise
}

// Story tells how the run came to fail, if it did.
func (r *Recording) Story() []Line {
	if r.Result.Violation == nil {
		return nil
	}
	f := newFocus(r)
	facts, counted := f.facts(), f.takeStock()
	lines := []Line{{Text: fit(f.setting(), maxWidth)}}
	if excuse := f.excuse(); excuse != "" {
		lines = append(lines, Line{Text: fit(excuse, maxWidth)})
	}
	room := MaxLines - len(lines)
	told := f.choose(facts, room)
	if f.leftOut(counted, told) != "" {
		told = f.choose(facts, room-1)
	}
	lines = append(lines, f.lines(f.layOut(told))...)
	if rest := f.leftOut(counted, told); rest != "" {
		lines = append(lines, Line{Text: rest})
	}
	return lines
}

// fit makes words safe for a terminal, and cuts them to a width.
func fit(words string, width int) string {
	return text.Clip(text.Printable(text.Clip(words, width)), width)
}

// choose returns the weightiest facts that fit into so many lines, in order of time.
func (f *focus) choose(facts []*fact, room int) (told []*fact) {
	for _, candidate := range facts[:min(len(facts), shortlist)] {
		if candidate.weight < worthTelling {
			break
		}
		place, _ := slices.BinarySearchFunc(told, candidate, func(a, b *fact) int { return cmp.Or(a.order-b.order, -1) })
		with := slices.Insert(slices.Clone(told), place, candidate)
		if height(f.layOut(with)) <= room {
			told = with
		}
	}
	return told
}

// clock writes a time with as many digits as the target's time scale needs.
func (r *Recording) clock(at time.Duration) string {
	if r.Result.Timeout < 50*time.Millisecond {
		return fmt.Sprintf("%d.%06ds", at/time.Second, at%time.Second/time.Microsecond)
	}
	return fmt.Sprintf("%d.%03ds", at/time.Second, at%time.Second/time.Millisecond)
}

// excuse says where the scenario asks so much of the target that correct code could fail too, if it does.
func (f *focus) excuse() string {
	model, _ := f.Target.Model(f.Scenario) // It has run, so it has one.
	var breaches []string
	for _, b := range model.Breaches() {
		if b.Unsafe {
			breaches = append(breaches, b.Text)
		}
	}
	return prefixed("outside the fault model: ", strings.Join(breaches, ". Also "))
}

// setting says what holds for the whole run.
func (f *focus) setting() string {
	s := f.Scenario
	parts := []string{text.Count(s.Nodes, "node")}
	if s.Spares > 0 {
		parts[0] += " and " + text.Count(s.Spares, "spare")
	}
	if faulty := s.Byzantine.Named(); faulty != 0 {
		parts = append(parts, "Byzantine: "+faulty.String())
	}
	var options []string
	for _, o := range f.Target.Options {
		if value, set := s.Options[o.Name]; set && value != o.Default {
			options = append(options, o.Name+"="+value)
		}
	}
	if s.Network.Loss > 0 {
		lost := s.Network.Loss.String() + " of messages are lost"
		if f.Result.Calm <= f.Result.Simulated {
			lost += " until " + f.clock(f.Result.Calm)
		}
		parts = append(parts, lost)
	}
	if slowest := s.Network.MaxLatency(); slowest > f.Result.Timeout/8 {
		parts = append(parts, "messages take up to "+sim.FormatDuration(slowest))
	}
	if slowest := s.Disk.Sync.Max; slowest > 0 {
		parts = append(parts, "a sync takes up to "+sim.FormatDuration(slowest))
	}
	return strings.Join(parts, "; ") + prefixed("; ", strings.Join(options, ", "))
}
