package story

// This file says what a fact is, and gathers those of every subject.

import (
	"slices"
	"time"
)

// A fact is a sentence that a story could tell about one event.
type fact struct {
	event *event
	at    time.Duration
	order int // facts are told in this order; it is the event's ID, unless the fact closes the story

	node      string // the subject; empty if the words have one of their own, as a fault's do
	words     string // the rest of the sentence
	bareWords string // the words without the remarks that differ from one time to the next
	verb      verbForm
	repeats   string // how often it happens, if it stands for a series
	detail    string // a line of its own that follows, if any

	weight weight
	topic  topic
	// covers has the IDs of the events that do not count as left out if the fact is told.
	covers []int

	toldInFull bool // even if another node has just done the same
	closing    bool // it says how the run ends
}

// A topic groups facts of which a few are informative and many are tedious.
type topic string

// Each kind of observation, and each type of message in which a node lies, is a topic too.
const (
	generalTopic     topic = "general"
	faultTopic       topic = "faults"
	disturbanceTopic topic = "disturbed messages"
	operationTopic   topic = "operations"
	handoverTopic    topic = "handovers"
	logLineTopic     topic = "log lines"
	logChangeTopic   topic = "log changes"
	stateTopic       topic = "states"
	fileTopic        topic = "files"
	connectionTopic  topic = "connections"
	habitTopic       topic = "habits"
)

func newFact(e *event, words string, w weight, t topic) *fact {
	return &fact{event: e, at: e.At, order: e.ID, node: e.Node, words: words, bareWords: words, weight: w, topic: t}
}

func (one *fact) breaksPromise() bool { return one.weight == breaksPromise }

// gatherFacts returns all that the story could tell.
func (f *focus) gatherFacts() []*fact {
	ofNodes := slices.Concat(f.observationFacts(), f.endingFacts())
	mayRepeat := slices.Concat(ofNodes, f.messageFacts(ofNodes), f.faultFacts(), f.programFacts())
	return withoutDuplicates(slices.Concat(f.sumUpRepeats(mayRepeat), f.evidenceFacts(), f.fallbackFacts(), f.operationFacts()))
}

// withoutDuplicates merges facts that say the same of one event, which would read as if it had happened twice.
func withoutDuplicates(facts []*fact) (kept []*fact) {
	type statement struct {
		event int
		words string
	}
	firsts := make(map[statement]*fact, len(facts))
	for _, one := range facts {
		key := statement{one.event.ID, one.words}
		if first := firsts[key]; first != nil {
			first.weight = max(first.weight, one.weight)
			continue
		}
		firsts[key] = one
		kept = append(kept, one)
	}
	return kept
}
