package story

import (
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/sim"
)

// This file weighs marks, which are a target's own observations. All that is known of one is what the placeholders
// of its text say about its arguments: that this one is an index, and that one a node.

// A markOnNode is a mark with its arguments, whenever the node makes it.
type markOnNode struct {
	node, name string
	args       [3]uint64
}

// markFact returns the fact of a mark, or nil if it is not worth telling. Once a mark has been,
// its repeats are kept whatever they weigh, so that "(4 times)" counts them all.
func (p *observationPass) markFact(mark *event, w weight) *fact {
	key := markOnNode{mark.Node, mark.Type, p.Wording.ShownArguments(&mark.Event)}
	if w < worthTelling && !p.notableMarks[key] {
		return nil
	}
	p.notableMarks[key] = true
	one := p.observationFact(mark, w)
	one.verb = unknownVerb
	one.toldInFull = p.votes.names[mark.Type] // A reader looks for each node's vote.
	return one
}

func (p *observationPass) weighMark(mark *event) weight {
	if p.votes.names[mark.Type] {
		return p.weighVote(mark)
	}
	w := p.weighArguments(mark)
	if p.hasNode(mark.Node) {
		w += markOnFocusNodeBonus
	}
	_, inCausalChain := p.causalChain[mark.Cause]
	switch {
	case p.lastHandler != 0 && mark.Cause == p.lastHandler:
		w += markInLastHandlerBonus
	case inCausalChain:
		w += markInCausalChainBonus
	}
	return w
}

// weighVote gives a vote its own line only if the violation is about its epoch. Otherwise "backed by" tells it.
func (f *focus) weighVote(vote *event) weight {
	epoch, _ := f.Wording.Argument(&vote.Event, wording.Epoch)
	if f.isDisputedEpoch(epoch) {
		return voteInFocus
	}
	return 0
}

// isDisputedEpoch reports whether the violation is about epochs, and this one is in focus.
func (f *focus) isDisputedEpoch(epoch uint64) bool {
	return f.violation.Epoch != nil && f.epochs[epoch]
}

func (f *focus) weighArguments(mark *event) weight {
	e := &mark.Event
	index, namesIndex := f.Wording.Argument(e, wording.Index)
	epoch, namesEpoch := f.Wording.Argument(e, wording.Epoch)
	_, namesMembers := f.Wording.Argument(e, wording.Nodes)
	// A request is written "{node}#{n}".
	client, namesNode := f.Wording.Argument(e, wording.Node)
	seq, _ := f.Wording.Argument(e, wording.Number)

	switch {
	case namesIndex && f.indexes[index]:
		return markOfIndex
	case namesNode && f.requests[request{sim.ID(client), seq}]:
		return markOfRequest
	case namesMembers:
		return markOfMembers
	case namesEpoch && f.isDisputedEpoch(epoch):
		return markOfEpoch
	case f.isStall():
		return markInStall
	case namesEpoch && !namesIndex && !f.Target.Processes:
		return markElsewhere
	case f.Target.Processes:
		return markOfProgram
	default:
		return otherMark
	}
}
