package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/search/suspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// tracedRuns is how often a scenario that differs is traced. Go gives a map of two keys its other order only
// once in eight times, and this many runs seldom miss that.
const tracedRuns = 32

// A line is one event, in the words by which runs are compared.
type line struct {
	step int
	text string
}

// A transcript is the lines of one run.
type transcript []line

func (t *transcript) add(e *trace.Event) {
	if e.Kind == trace.LogEvent { // A log may tell the time of day and do no harm.
		return
	}
	text := strings.TrimSpace(e.Node+" "+describe(e)) + " at " + sim.FormatDuration(e.At)
	*t = append(*t, line{e.Step, text})
}

func describe(e *trace.Event) string {
	switch e.Kind {
	case trace.SentEvent:
		return fmt.Sprintf("sends %s %s %s", e.Peer, e.Type, e.Text)
	case trace.ReceivedEvent, trace.MissedEvent:
		return fmt.Sprintf("gets from %s %s %s", e.Peer, e.Type, e.Text)
	case trace.TimerEvent:
		return fmt.Sprintf("handles timer %d", e.Nth)
	case trace.CallEvent:
		return "is called"
	case trace.CalmEvent:
		return "the calm phase begins"
	case trace.ObservedEvent:
		what := strings.TrimSpace(e.Observation.Kind.String() + " " + e.Type)
		return fmt.Sprintf("reports %s %v", what, e.Observation.Args)
	}
	return e.Text
}

func (t transcript) textAt(place int) string {
	if place >= len(t) {
		return "the run ends"
	}
	return t[place].text
}

// sortedStep returns what happened in one step, whatever its order.
func (t transcript) sortedStep(step int) (texts []string) {
	for _, l := range t {
		if l.step == step {
			texts = append(texts, l.text)
		}
	}
	slices.Sort(texts)
	return texts
}

// firstDifference returns the first place at which two transcripts differ, if they do.
func (t transcript) firstDifference(other transcript) (place int, differ bool) {
	for place < min(len(t), len(other)) && t[place] == other[place] {
		place++
	}
	return place, place < max(len(t), len(other))
}

// A divergence is the earliest place at which some runs of a scenario differ.
type divergence struct {
	place, step int
	versions    []string // of the line there, run by run
	other       string   // the first version that is not the first run's
	reordered   bool     // those two runs did the same things in that step, in another order
}

// findDivergence traces many runs, and notes which code they ran. It returns nil if they all agree.
func findDivergence(t *scenario.Target, s *scenario.Scenario, code *suspect.Code) (d *divergence) {
	var first transcript
	// A run that cannot start has an empty transcript, which is a difference like any other.
	_, _ = inspect.Run(withFullMessages(t), s, inspect.Hooks{Trace: func(e *trace.Event) {
		first.add(e)
		code.NoteCallers()
	}})
	for earlierRuns := 1; earlierRuns < tracedRuns; earlierRuns++ {
		var again transcript
		_, _ = inspect.Run(withFullMessages(t), s, inspect.Hooks{Trace: again.add})
		place, differ := first.firstDifference(again)
		if differ && (d == nil || place < d.place) {
			d = newDivergence(first, again, place, earlierRuns)
		}
		if d != nil {
			d.versions = append(d.versions, again.textAt(d.place))
		}
	}
	return d
}

// newDivergence is for a place at which all earlier runs agreed with the first.
func newDivergence(first, again transcript, place, earlierRuns int) *divergence {
	longer := first
	if place >= len(first) {
		longer = again
	}
	step := longer[place].step
	return &divergence{
		place:     place,
		step:      step,
		versions:  slices.Repeat([]string{first.textAt(place)}, earlierRuns),
		other:     again.textAt(place),
		reordered: slices.Equal(first.sortedStep(step), again.sortedStep(step)),
	}
}

// firstCallToDiffer tells apart two runs of which no trace was kept.
func firstCallToDiffer(first, second *scenario.Result) string {
	if second == nil {
		return "the second could not start"
	}
	for i := range max(len(first.History), len(second.History)) {
		one, other := describeCall(first.History, i), describeCall(second.History, i)
		if one != other {
			return fmt.Sprintf("in the first %s, and in the second %s", one, other)
		}
	}
	return fmt.Sprintf("the first has %d steps and fingerprint %s, and the second %d and %s",
		first.Events, first.Fingerprint, second.Events, second.Fingerprint)
}

func describeCall(history []*workload.Call, place int) string {
	if place >= len(history) {
		return "nothing more begins"
	}
	c := history[place]
	if !c.Returned() {
		return c.String() + " does not return"
	}
	return fmt.Sprintf("%s returns %q at %s", c.String(), c.Result, sim.FormatDuration(c.End))
}
