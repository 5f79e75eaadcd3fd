package story

// This file tells a stall: a run that fails because something does not happen, even in the calm phase, when the faults
// have ended. With no culprit to lead up to, the story shows where progress stopped and how each node ends.

import (
	"maps"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/sim"
)

var stallChecks = []string{checkers.Liveness, checkers.CatchUp, checkers.Stability, checkers.Storm}

func (f *focus) isStall() bool { return slices.Contains(stallChecks, f.violation.Check) }

// focusOnLastProgress adds two indexes: the first that some node in focus never reaches, and the last that any does.
func (f *focus) focusOnLastProgress() {
	if f.nodes == 0 {
		return
	}
	reached := map[sim.ID]uint64{}
	for id := range f.nodes.All() {
		reached[id] = 0
	}
	for e := range f.tellable.All {
		if e.Observes(trace.Commits, trace.Restores) && f.hasNode(e.Node) {
			id := trace.IdentityOf(e.Node)
			reached[id] = max(reached[id], indexOf(e))
		}
	}
	positions := slices.Collect(maps.Values(reached))
	slowest, furthest := slices.Min(positions), slices.Max(positions)
	f.indexes[slowest+1] = true
	f.indexes[furthest] = true
	f.lastProgress = f.tellable.Earliest(func(e *event) bool { return e.Observes(trace.Commits) && indexOf(e) == furthest })
}

// focusOnLastLeader adds the epoch of the latest leader at the start of the calm phase, if there was one.
func (f *focus) focusOnLastLeader() {
	leaders := roster.New(f.Scenario.Nodes+f.Scenario.Spares, f.Scenario.Nodes)
	epochLed := map[sim.ID]uint64{}
	for e := range f.tellable.All {
		id := trace.IdentityOf(e.Node)
		if e.Observes(trace.Leads) && e.At <= f.Result.Calm && !id.IsClient() {
			leaders.Observe(id, &e.Observation)
			epochLed[id] = epochOf(e)
		}
	}
	if epoch, hasLed := epochLed[leaders.Latest()]; hasLed {
		f.epochs[epoch] = true
	}
}

// stallFacts tells when the calm phase began and when logs last changed, and closes with each node's state and habits.
func (f *focus) stallFacts() (facts []*fact) {
	if calm := f.tellable.Earliest(func(e *event) bool { return e.Kind == trace.CalmEvent }); calm != nil {
		facts = append(facts, newFact(calm, f.calmWords(calm), needed, generalTopic))
	}
	// By the middle of the calm phase the faults' effects have passed, and what still goes on is the stall itself.
	end := f.tellable.Last().At
	steadySince := (min(f.Result.Calm, end) + end) / 2
	habits := f.habitFacts(steadySince)

	var closing []*fact
	for _, node := range f.Instances() {
		if change := f.lastLogChangeFact(node, steadySince); change != nil {
			facts = append(facts, change)
		}
		if state := f.finalStateFact(node); state != nil {
			closing = append(closing, state)
		}
		closing = append(closing, habits[node]...)
	}
	f.moveToEnd(closing)
	return append(facts, closing...)
}

func (f *focus) calmWords(calm *event) string {
	permanent := 0
	for e := range f.Before(calm).All {
		if e.Kind == trace.FaultEvent && e.Takes == sim.Forever {
			permanent++
		}
	}
	words := "the calm phase begins: faults end"
	if permanent > 0 {
		words += ", except for " + text.Count(permanent, "permanent one")
	}
	if f.violation.Check == checkers.Storm { // A storm is a failure even in a run where no progress is due.
		return words
	}
	return words + ", and progress is due"
}

// lastLogChangeFact tells of the last change to the log of a node in focus. It returns nil if the log still changes.
func (f *focus) lastLogChangeFact(node string, steadySince time.Duration) *fact {
	if !f.hasNode(node) {
		return nil
	}
	var change *event
	var log recording.Field
	for e := range f.tellable.All {
		if e.Kind != trace.StateEvent || e.Node != node {
			continue
		}
		if described := e.Described().Log(); described.Value != log.Value {
			change, log = e, described
		}
	}
	if change == nil || change.At >= steadySince {
		return nil
	}
	before := f.StateBefore(change).Log()
	if before.Value == "" { // The change came with a start, and the restart's line tells it.
		return nil
	}
	one := newFact(change, "last changes its log"+quoteLogs(before, log), lastLogChange, logChangeTopic)
	f.addTrigger(one, change)
	return one
}
