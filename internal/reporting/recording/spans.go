package recording

// This file pairs the start of each fault with its end, and notes what it did in between.

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// A Span is a fault in force.
type Span struct {
	Start, End *Event // End is nil if it has none, or the recording ends first
	Lasts      bool   // its kind is not over at once
	Text       string // what it does

	NoEffect   bool     // its words say that somebody does something, and nobody did
	LostWrites uint64   // in the crashes that it causes
	Loss       string   // what those were, if the fault hits one whole program
	StillDown  []string // the instances that it took down and that do not restart when it ends

	keptDown []string // the instances that it takes down, or keeps so
}

// AimsAtOneMessage reports whether the fault at a place in the plan acts on a single message.
// Reports show that message in place of the fault.
func (r *Recording) AimsAtOneMessage(index int) bool {
	if index < 0 || index >= len(r.Scenario.Faults) {
		return false
	}
	fault := &r.Scenario.Faults[index]
	return fault.Nth != 0 && fault.When == ""
}

// Spans returns the faults that started, in order, apart from those that act on a single message.
func (r *Recording) Spans() []*Span {
	f := spanFinder{
		Recording: r,
		firings:   inspect.Firings(r.Result),
		idle:      map[int]bool{},
		down:      map[string]bool{},
		byStart:   map[int]*Span{},
	}
	for _, fault := range r.Result.Idle {
		f.idle[fault.Index] = true
	}
	for e := range r.Events.All {
		f.follow(e)
	}
	f.finishEnding()
	return f.spans
}

// A spanFinder goes through the events in order.
type spanFinder struct {
	*Recording
	firings []plan.Firing   // one for each fault event that is still to come
	idle    map[int]bool    // by place in the plan, the faults that changed nothing in the whole run
	down    map[string]bool // by instance

	spans   []*Span
	byStart map[int]*Span // by the ID of its Start
	ending  []*Span       // those that have ended at the present instant, whose restarts may be still to come
}

func (f *spanFinder) follow(e *Event) {
	if len(f.ending) > 0 && e.At > f.ending[0].End.At {
		f.finishEnding()
	}
	span := f.byStart[e.Cause]
	switch {
	case e.Kind == trace.FaultEvent:
		f.begin(e)
	case e.Kind == trace.HealEvent && span != nil:
		span.End = e
		f.ending = append(f.ending, span)
	case e.Observes(trace.Crashes):
		f.down[e.Node] = true
		if span == nil {
			span = f.killing(e)
		}
		if span != nil {
			span.LostWrites += e.Observation.Args[0]
			span.keptDown = append(span.keptDown, e.Node)
			if len(span.Start.Involved) == 1 {
				span.Loss = e.Text
			}
		}
	case e.Observes(trace.Restarts):
		f.down[e.Node] = false
		for _, ended := range f.ending { // The node is back, even if it crashes again at once.
			ended.keptDown = slices.DeleteFunc(ended.keptDown, func(name string) bool { return name == e.Node })
		}
	}
}

// killing returns the fault that has just begun to crash a node, or nil. If a fault crashes several,
// the trace may give another cause to the later ones.
func (f *spanFinder) killing(crash *Event) *Span {
	if len(f.spans) == 0 {
		return nil
	}
	span := f.spans[len(f.spans)-1]
	start := span.Start
	if start.Step == crash.Step && f.Target.Kind(start.Type).Kills && slices.Contains(start.Involved, crash.Node) {
		return span
	}
	return nil
}

func (f *spanFinder) begin(start *Event) {
	firing := f.firings[0]
	f.firings = f.firings[1:]
	if f.AimsAtOneMessage(start.Nth) {
		return
	}
	// If the run goes on beyond the recording, an effect may be still to come, unless the whole run saw none.
	changed := firing.Changed || f.LacksEnd() && !f.idle[start.Nth]
	span := newSpan(start, f.Target.Kind(start.Type), changed, f.downAmong(start.Involved))
	f.spans = append(f.spans, span)
	f.byStart[start.ID] = span
}

func (f *spanFinder) finishEnding() {
	for _, span := range f.ending {
		span.StillDown = f.downAmong(span.keptDown)
	}
	f.ending = nil
}

// downAmong returns those of some instances that are down, in order and once each.
func (f *spanFinder) downAmong(names []string) (down []string) {
	for _, name := range names {
		if f.down[name] && !slices.Contains(down, name) {
			down = append(down, name)
		}
	}
	return down
}

// newSpan adds a remark where a fault's own words would mislead: if nobody does what they say,
// or a node that they ask for something is down.
func newSpan(start *Event, kind *faults.Kind, changed bool, down []string) *Span {
	// "n1 lies in its messages" claims that something is done. "n1 is cut off" is true even if it changes nothing.
	claimsAction := !kind.Lasts() || kind.Byzantine && kind.Takes&faults.KeyMessage != 0
	span := &Span{Start: start, Lasts: kind.Lasts(), NoEffect: claimsAction && !changed}
	if kind.Kills {
		span.keptDown = down
	}
	var remarks []string
	if span.NoEffect {
		remarks = append(remarks, "to no effect")
	}
	if !span.Lasts && down != nil {
		remarks = append(remarks, wording.Clause(down, "is down", "are down"))
	}
	span.Text = start.Text + wording.Enclosed(" (", strings.Join(remarks, "; "), ")")
	return span
}
