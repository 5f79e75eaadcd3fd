package dbft

import (
	"slices"

	"github.com/nspcc-dev/dbft"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

var (
	votes       = []string{"PrepareRequest", "PrepareResponse", "Commit", "ChangeView"}
	allPayloads = append([]string{"RecoveryRequest", "RecoveryMessage"}, votes...)
)

var lies = []faults.Lie{
	{
		Name: "other-block", Doc: "propose and sign another block",
		Messages: []string{"PrepareRequest", "Commit"}, Tell: signedAgain(otherBlock),
	},
	{
		Name: "other-vote", Doc: "vote for another proposal that it has seen, or for none",
		Messages: []string{"PrepareResponse", "Commit"}, Tell: signedAgain(otherVote),
	},
	{
		Name: "other-view", Doc: "give the view before or after",
		Messages: allPayloads, Tell: signedAgain(otherView),
	},
	{
		Name: "next-height", Doc: "give the next height",
		Messages: allPayloads, Tell: signedAgain(nextHeight),
	},
	{
		Name: "change-view", Doc: "ask for a view change in place of what it had to say",
		Messages: allPayloads, Tell: signedAgain(askForViewChange),
	},
	{
		Name: "impersonate", Doc: "give another validator's index, with its own signature",
		Messages: votes, Tell: signedAgain(impersonateReceiver),
	},
	{
		Name: "partial-recovery", Doc: "leave payloads out of a recovery",
		Messages: []string{"RecoveryMessage"}, Tell: signedAgain(partialRecovery),
	},
	{
		Name: "forged-block", Doc: "serve a block that only the faulty nodes have signed",
		Messages: []string{"Blocks"}, Tell: forgedBlock,
	},
	{
		Name: "wrong-result", Doc: "tell a client a wrong result",
		Messages: []string{"Receipt"}, Tell: wrongResult,
	},
}

// otherBlock derives the block from the plot, so that all faulty nodes propose and sign the same one.
func otherBlock(l *faults.Liar, p *payload) {
	proposal, proposes := p.body.(prepareRequest)
	if !proposes {
		proposal = l.Node.(*node).proposal().header
	}
	proposal.nonce ^= l.Plot
	if l.Plot%2 == 0 {
		proposal.transactions = proposal.transactions[:len(proposal.transactions)/2]
	}
	other := &block{height: p.height, header: proposal}
	if proposes {
		p.body = proposal
	} else {
		p.body = keyOf(l.From).commit(other.Hash())
	}
	l.Says("is for %s", other)
}

func otherVote(l *faults.Liar, p *payload) {
	other := &payload{body: prepareRequest{nonce: l.Plot}} // Nobody has proposed this one.
	for _, message := range l.Seen {
		seen, isPayload := message.(*payload)
		isRival := isPayload && seen.kind == dbft.PrepareRequestType && seen.height == p.height
		if isRival && l.Rand.OneIn(2) {
			other = seen
		}
	}
	b := &block{height: p.height, header: other.body.(prepareRequest)}
	if p.kind == dbft.CommitType {
		p.body = keyOf(l.From).commit(b.Hash())
	} else {
		p.body = prepareResponse{request: other.Hash()}
	}
	l.Says("votes for %s", b)
}

func otherView(l *faults.Liar, p *payload) {
	if p.view > 0 && l.Plot%2 == 0 {
		p.view--
	} else {
		p.view++
	}
	if change, ok := p.body.(changeView); ok {
		p.body = changeView{view: p.view + 1, reason: change.reason}
	}
	l.Says("says view %d", p.view)
}

func nextHeight(l *faults.Liar, p *payload) {
	p.height++
	l.Says("says height %d", p.height)
}

func askForViewChange(_ *faults.Liar, p *payload) {
	p.kind = dbft.ChangeViewType
	p.body = changeView{view: p.view + 1, reason: dbft.CVTimeout}
}

func impersonateReceiver(l *faults.Liar, p *payload) { p.validator = uint16(keyOf(l.To)) }

func partialRecovery(l *faults.Liar, p *payload) {
	all := slices.Clone(p.body.(*recovery).payloads)
	some := slices.DeleteFunc(all, func(*payload) bool { return l.Rand.OneIn(2) })
	p.body = &recovery{payloads: some}
}

func forgedBlock(l *faults.Liar, message any) any {
	forged := *message.(blocks)[0]
	forged.header.nonce++
	forged.witness = map[key]commit{}
	for id := range l.Faulty.All() {
		forged.witness[keyOf(id)] = keyOf(id).commit(forged.Hash())
	}
	return blocks{&forged}
}

func wrongResult(l *faults.Liar, message any) any {
	madeUp := hash(sim.Mix(l.Plot, 0)).String()
	return receipt{seq: message.(receipt).seq, result: madeUp}
}

// signedAgain returns a lie that changes a copy of a payload, and signs that as the liar.
// Liars spare each other: each would answer the other's lie with more, in a flood that proves nothing.
func signedAgain(change func(*faults.Liar, *payload)) func(*faults.Liar, any) any {
	return func(l *faults.Liar, message any) any {
		if l.Faulty.Has(l.To) {
			return nil
		}
		p := *message.(*payload)
		change(l, &p)
		return p.signed(keyOf(l.From))
	}
}
