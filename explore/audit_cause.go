package explore

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/search/suspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// reruns is how often a scenario that differs is traced. A map of two keys changes its order once in eight times.
const reruns = 32

// The likely causes of a difference, besides those of package suspect.
const (
	mapOrder  = "map order"
	leftState = "state left from an earlier run"
)

var remedies = map[string]string{
	mapOrder:           "sort the keys",
	leftState:          "make all state in Setup or Start",
	suspect.WallClock:  "use Env.Now",
	suspect.Randomness: "use Env.Rand",
	suspect.Goroutine:  "run it with package bubble",
}

// A line is an event as runs are compared by.
type line struct {
	step int
	text string
}

// A transcript is the lines of one run.
type transcript []line

func (t *transcript) add(e *trace.Event) {
	var what string
	switch o := &e.Observation; e.Kind {
	case trace.LogEvent: // A log may tell the time of day and do no harm.
		return
	case trace.SentEvent:
		what = fmt.Sprintf("sends %s %s %s", e.Peer, e.Type, e.Text)
	case trace.ReceivedEvent, trace.MissedEvent:
		what = fmt.Sprintf("gets from %s %s %s", e.Peer, e.Type, e.Text)
	case trace.TimerEvent:
		what = fmt.Sprintf("handles timer %d", e.Nth)
	case trace.CallEvent:
		what = "is called"
	case trace.CalmEvent:
		what = "the calm phase begins"
	case trace.ObservedEvent:
		what = fmt.Sprintf("reports %s %v", strings.TrimSpace(o.Kind.String()+" "+e.Type), o.Args)
	default:
		what = e.Text
	}
	*t = append(*t, line{e.Step, strings.TrimSpace(e.Node+" "+what) + " at " + sim.FormatDuration(e.At)})
}

// around returns the line at a place, and the sorted lines of a step.
func (t transcript) around(place, step int) (text string, inStep []string) {
	for _, l := range t {
		if l.step == step {
			inStep = append(inStep, l.text)
		}
	}
	slices.Sort(inStep)
	if place < len(t) {
		return t[place].text, inStep
	}
	return "the run ends", inStep
}

// A fork is the earliest place at which some runs of a scenario part ways.
type fork struct {
	place, step int
	versions    []string // of the line there, run by run
	other       string   // the first version that is not the first run's
	reordered   bool     // two runs did the same things in that step, in another order
}

// diagnose explains why two runs differed. It cannot see a node read a clock or range over a map, so it judges by
// how the first event that differs varies over many runs, and by the source of the code that ran.
func diagnose(t *scenario.Target, s *scenario.Scenario, first, second *scenario.Result) *checkers.Violation {
	var code suspect.Code
	f := findFork(t, s, &code)
	if f == nil {
		return difference(leftState, "", "the runs since agree with each other, but "+firstCallToDiffer(first, second))
	}
	cause, evidence := f.cause(&code)
	one, other := contrast(f.versions[0], f.other)
	return difference(cause, evidence, fmt.Sprintf("they first differ at step %d, where in one %s, and in another %s", f.step, one, other), f.step)
}

func difference(cause, evidence, where string, steps ...int) *checkers.Violation {
	return &checkers.Violation{Site: cause, Steps: steps, Message: fmt.Sprintf(
		"runs of one scenario differ, likely because of %s (%s%s): %s", cause, evidence, remedies[cause], where)}
}

func findFork(t *scenario.Target, s *scenario.Scenario, code *suspect.Code) (f *fork) {
	var reference transcript
	// A run that cannot start has an empty transcript, which is a difference like any other.
	_, _ = inspect.Run(transparent(t), s, inspect.Hooks{Trace: func(e *trace.Event) {
		reference.add(e)
		code.NoteCallers()
	}})
	for run := 1; run < reruns; run++ {
		var again transcript
		_, _ = inspect.Run(transparent(t), s, inspect.Hooks{Trace: again.add})
		place := 0
		for place < min(len(again), len(reference)) && again[place] == reference[place] {
			place++
		}
		if place < max(len(again), len(reference)) && (f == nil || place < f.place) {
			f = newFork(reference, again, place, run)
		}
		if f != nil {
			version, _ := again.around(f.place, f.step)
			f.versions = append(f.versions, version)
		}
	}
	return f
}

func newFork(reference, again transcript, place, agreeing int) *fork {
	f := &fork{place: place}
	if place < len(reference) {
		f.step = reference[place].step
	} else {
		f.step = again[place].step
	}
	version, inStep := reference.around(place, f.step)
	other, otherInStep := again.around(place, f.step)
	f.versions, f.other = slices.Repeat([]string{version}, agreeing), other
	f.reordered = slices.Equal(inStep, otherInStep)
	return f
}

func (f *fork) cause(code *suspect.Code) (cause, evidence string) {
	outcomes := len(slices.Compact(slices.Sorted(slices.Values(f.versions))))
	rises, evenly := f.trend()
	switch {
	case f.reordered && outcomes <= reruns/2 || f.shuffled():
		return mapOrder, ""
	case evenly:
		return leftState, ""
	}
	// A choice among a few is most often the first key of a map, so only a call close by speaks against that.
	few := outcomes <= reruns/4
	for _, call := range code.Calls() {
		if (call.Near || !few) && (!rises || call.Cause == suspect.WallClock) {
			return call.Cause, call.Text + "; "
		}
	}
	switch {
	case few:
		return mapOrder, ""
	case rises && code.Found():
		return leftState, ""
	case rises:
		return suspect.WallClock, ""
	}
	return suspect.Randomness, ""
}

// shuffled reports whether all versions of a line are the same characters, as when it holds a list made from a map.
func (f *fork) shuffled() bool {
	sorted := func(s string) []byte { return slices.Sorted(slices.Values([]byte(s))) }
	return !slices.ContainsFunc(f.versions, func(v string) bool { return !slices.Equal(sorted(v), sorted(f.other)) })
}

var number = regexp.MustCompile(`\d+`)

// trend reports whether some number in the line grows from run to run, and whether always by the same amount.
func (f *fork) trend() (rises, evenly bool) {
	var columns [][]uint64
	for _, version := range f.versions {
		for i, digits := range number.FindAllString(version, -1) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			n, _ := strconv.ParseUint(digits, 10, 64) // One that is too long counts as the highest.
			columns[i] = append(columns[i], n)
		}
	}
	for _, c := range columns {
		if len(c) < len(f.versions) || !slices.IsSorted(c) || len(slices.Compact(slices.Clone(c))) < 3 {
			continue
		}
		evenly = true
		for i := 2; i < len(c); i++ {
			evenly = evenly && c[i]-c[i-1] == c[1]-c[0]
		}
		return true, evenly
	}
	return false, false
}

// firstCallToDiffer tells apart two runs of which no trace was kept.
func firstCallToDiffer(first, second *scenario.Result) string {
	if second == nil {
		return "the second could not start"
	}
	tell := func(history []*workload.Call, i int) string {
		if i >= len(history) {
			return "nothing more begins"
		}
		c := history[i]
		if !c.Returned() {
			return c.String() + " does not return"
		}
		return fmt.Sprintf("%s returns %q at %s", c.String(), c.Result, sim.FormatDuration(c.End))
	}
	for i := range max(len(first.History), len(second.History)) {
		if one, other := tell(first.History, i), tell(second.History, i); one != other {
			return fmt.Sprintf("in the first %s, and in the second %s", one, other)
		}
	}
	return fmt.Sprintf("the first has %d steps and fingerprint %s, and the second %d and %s", first.Events, first.Fingerprint, second.Events, second.Fingerprint)
}
