package story

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// This file makes facts of observations: what nodes report of themselves, and their crashes and restarts.
// Elections, commits, marks and restarts each have a file for what is special about them.

// An observationPass goes through a run's observations in order, and remembers what later ones are weighed against.
type observationPass struct {
	*focus
	votes     *votes
	requestIn map[entry][]string // the names of the requests in each entry in focus

	lastEpoch    map[string]uint64 // that each instance has reported
	crashedSince map[string]bool   // the instances that have crashed since they reported that
	seenIndexes  map[indexOnNode]bool
	notableMarks map[markOnNode]bool
}

func (f *focus) observationFacts() (facts []*fact) {
	p := &observationPass{
		focus:        f,
		votes:        f.findVotes(),
		requestIn:    f.requestsByEntry(),
		lastEpoch:    map[string]uint64{},
		crashedSince: map[string]bool{},
		seenIndexes:  map[indexOnNode]bool{},
		notableMarks: map[markOnNode]bool{},
	}
	for e := range f.tellable.All {
		if e.Kind != trace.ObservedEvent {
			continue
		}
		if one := p.factOf(e); one != nil {
			facts = append(facts, one)
		}
		p.remember(e)
	}
	return facts
}

// factOf returns the fact of an observation, or nil if it is not worth telling.
func (p *observationPass) factOf(e *event) *fact {
	w := p.weigh(e)
	isCulprit := p.isCulprit(e)
	if isCulprit {
		w = breaksPromise
	}
	switch {
	case isCulprit && e.Observes(trace.Restarts): // The node has failed as it started, which ending.go tells.
		return nil
	case e.Observes(trace.Marks):
		return p.markFact(e, w)
	case w < worthTelling:
		return nil
	}

	one := p.observationFact(e, w)
	if isCulprit || e == p.lastProgress && p.logAfter(e) != "" {
		p.addTrigger(one, e)
	}
	switch e.Observation.Kind {
	case trace.Enters:
		p.wordEpochGoingBack(one)
	case trace.Leads:
		p.addElectionRemarks(one)
	case trace.Commits:
		p.addCommitRemarks(one)
	case trace.Restarts:
		one.words += p.changesOverRestart(e)
	}
	return one
}

// observationFact tells an observation in the words that the trace has for it.
func (f *focus) observationFact(e *event, w weight) *fact {
	kind := topic(e.Observation.Kind.String() + " " + e.Type)
	return newFact(e, f.Wording.Observation(&e.Event), w, kind)
}

func (p *observationPass) weigh(e *event) weight {
	switch e.Observation.Kind {
	case trace.Leads:
		return p.weighElection(e)
	case trace.Commits, trace.Applies:
		return p.weighCommit(e)
	case trace.Marks:
		return p.weighMark(e)
	case trace.Restarts:
		return p.weighRestart(e)
	case trace.Halts:
		return related
	case trace.Enters:
		if p.goesBack(e) {
			return epochWentBack
		}
	case trace.StopsLeading:
		if p.epochs[epochOf(e)] {
			return background
		}
	case trace.Restores:
		if p.hasNode(e.Node) && p.violation.Check != checkers.ElectionSafety {
			return background
		}
	case trace.Crashes:
		if p.losesWritesByItself(e) {
			return related
		}
	}
	return 0
}

func (p *observationPass) remember(e *event) {
	switch e.Observation.Kind {
	case trace.Enters, trace.Leads:
		p.lastEpoch[e.Node] = epochOf(e)
		p.crashedSince[e.Node] = false
	case trace.Crashes:
		p.crashedSince[e.Node] = true
	case trace.Marks:
		p.votes.note(e)
	}
}

// goesBack reports whether a node enters an earlier epoch than it has been in.
func (p *observationPass) goesBack(enters *event) bool {
	return epochOf(enters) < p.lastEpoch[enters.Node]
}

// wordEpochGoingBack names the later epoch that a node was in, if it was.
func (p *observationPass) wordEpochGoingBack(one *fact) {
	e := one.event
	if !p.goesBack(e) {
		return
	}
	was := p.Wording.EpochName(p.lastEpoch[e.Node])
	if p.crashedSince[e.Node] {
		one.words += ", though it was in " + was + " before it crashed"
	} else {
		one.words = "goes back from " + was + " to " + sim.FormatEpoch(epochOf(e))
	}
	one.bareWords = one.words
}
