package story

// This file explains a disagreement by ordinary messages, which a story otherwise leaves out: the proposal of each
// disputed entry, and the handovers from which a new leader learned what to keep. The target says which messages
// those are, in [sim.Contents].

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
)

func (f *focus) evidenceFacts() []*fact {
	if f.violation.Check != checkers.Agreement || len(f.culprits) == 0 {
		return nil
	}
	return append(f.proposalFacts(), f.handoverFacts()...)
}

// proposalFacts tells of the first message that held each disputed entry, unless that is a lie, which lies.go tells.
func (f *focus) proposalFacts() (facts []*fact) {
	for _, commit := range f.culprits {
		sent := f.tellable.Earliest(func(e *event) bool {
			return getsThrough(e) && slices.Contains(e.Contents.Entries, digestOf(commit))
		})
		if sent != nil && sent.Fate&trace.Altered == 0 {
			facts = append(facts, sendFact(sent, f.receiversOf(sent), generalTopic))
		}
	}
	return facts
}

// getsThrough reports whether an event sends a message that the network neither drops nor cuts off.
func getsThrough(e *event) bool {
	return e.Kind == trace.SentEvent && e.Fate&(trace.Cut|trace.Dropped) == 0
}

// receiversOf names the receiver of a message, and those to whom the same then gets through in the same step.
func (f *focus) receiversOf(sent *event) []string {
	receivers := []string{sent.Peer}
	for e := range f.After(sent).All {
		if e.Step != sent.Step {
			break
		}
		same := e.Node == sent.Node && e.Type == sent.Type && e.Text == sent.Text
		if same && getsThrough(e) && !slices.Contains(receivers, e.Peer) {
			receivers = append(receivers, e.Peer)
		}
	}
	return receivers
}

// handoverFacts tells of the last handover from each node to the leader under whom the second commit was made.
func (f *focus) handoverFacts() (facts []*fact) {
	leads := f.Before(f.lastCulprit()).Latest(func(e *event) bool { return e.Observes(trace.Leads) && f.epochs[epochOf(e)] })
	if leads == nil {
		return nil
	}
	since := f.startOfEarlierEpoch(leads) // What was sent before that was a handover to an earlier leader.
	heardFrom := map[string]bool{}
	for e := range f.Before(leads).Backward {
		if e.ID <= since {
			break
		}
		if e.Kind != trace.ReceivedEvent || e.Node != leads.Node || heardFrom[e.Peer] {
			continue
		}
		sent := f.Cause(e)
		if sent == nil || sent.ID < since || !sent.Contents.Handover {
			continue
		}
		heardFrom[e.Peer] = true
		if sent.Fate&trace.Altered == 0 {
			facts = append(facts, sendFact(sent, []string{sent.Peer}, handoverTopic))
		}
	}
	return facts
}

// startOfEarlierEpoch returns the ID of the last election of a lower epoch before one, or 0.
func (f *focus) startOfEarlierEpoch(leads *event) int {
	earlier := f.Before(leads).Latest(func(e *event) bool { return e.Observes(trace.Leads) && epochOf(e) < epochOf(leads) })
	if earlier == nil {
		return 0
	}
	return earlier.ID
}

func sendFact(sent *event, receivers []string, t topic) *fact {
	words := "sends " + sent.Type + " to " + strings.Join(receivers, ", ") + wording.Prefixed(": ", sent.Text)
	return newFact(sent, words, disputedEntrySource, t)
}
