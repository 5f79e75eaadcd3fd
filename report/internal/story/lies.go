package story

// This file tells the false messages of Byzantine nodes. The same lie to several nodes in one step is one fact:
// "n1 lies to n3, n4 in Prepare (another digest): …".

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

// isLie reports whether an event puts a false message on its way. One that is lost, or that the network copies, is none.
func isLie(e *event) bool {
	return e.Kind == trace.SentEvent && e.Fate&^trace.Delayed == trace.Altered
}

// A lie is what a node falsely says, whenever and to whomever.
type lie struct{ liar, messageType, alteration, text string }

// A lieInStep is one occasion on which it says so.
type lieInStep struct {
	lie
	step int
}

// A toldLie is the fact of such an occasion, and who is lied to.
type toldLie struct {
	fact      *fact
	receivers []string
}

// A lieCollector gathers false messages, in order, into facts.
type lieCollector struct {
	told       []*toldLie
	byOccasion map[lieInStep]*toldLie
	fewFaults  bool
	firstLies  []lie // in a scenario with few faults, the first centralLies different ones
}

func newLieCollector(fewFaults bool) *lieCollector {
	return &lieCollector{byOccasion: map[lieInStep]*toldLie{}, fewFaults: fewFaults}
}

func (c *lieCollector) add(sent *event, w weight) {
	said := lie{liar: sent.Node, messageType: sent.Type, alteration: sent.Note, text: sent.Text}
	occasion := lieInStep{said, sent.Step}
	told := c.byOccasion[occasion]
	if told == nil {
		told = &toldLie{fact: newFact(sent, "", related, topic("lies in "+sent.Type))}
		c.told = append(c.told, told)
		c.byOccasion[occasion] = told
	}
	if c.fewFaults && len(c.firstLies) < centralLies && !slices.Contains(c.firstLies, said) {
		c.firstLies = append(c.firstLies, said)
		told.fact.weight = central
	}
	if !slices.Contains(told.receivers, sent.Peer) {
		told.receivers = append(told.receivers, sent.Peer)
	}
	told.fact.covers = append(told.fact.covers, sent.ID)
	told.fact.weight = max(told.fact.weight, w)
}

// facts words each lie, now that all its receivers are known.
func (c *lieCollector) facts() (facts []*fact) {
	for _, told := range c.told {
		one, sent := told.fact, told.fact.event
		one.bareWords = "in " + sent.Type + " (" + sent.Note + ")" + wording.Prefixed(": ", sent.Text)
		one.words = "lies to " + strings.Join(told.receivers, ", ") + " " + one.bareWords
		facts = append(facts, one)
	}
	return facts
}
