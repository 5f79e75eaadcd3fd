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
		Name: "other-block", Doc: "propose and sign another block", Messages: []string{"PrepareRequest", "Commit"},
		Tell: resigning(func(l *faults.Liar, p *payload) {
			proposal, proposes := p.body.(prepareRequest)
			if !proposes {
				proposal = l.Node.(*node).proposal().header
			}
			proposal.nonce ^= l.Plot
			if l.Plot%2 == 0 {
				proposal.transactions = proposal.transactions[:len(proposal.transactions)/2]
			}
			other := &block{height: p.height, header: proposal}
			if p.body = proposal; !proposes {
				p.body = keyOf(l.From).commit(other.Hash())
			}
			l.Says("is for %s", other)
		}),
	},
	{
		Name: "other-vote", Doc: "vote for another proposal that it has seen, or for none", Messages: []string{"PrepareResponse", "Commit"},
		Tell: resigning(func(l *faults.Liar, p *payload) {
			other := &payload{body: prepareRequest{nonce: l.Plot}}
			for _, message := range l.Seen {
				if seen, ok := message.(*payload); ok && seen.kind == dbft.PrepareRequestType && seen.height == p.height && l.Rand.OneIn(2) {
					other = seen
				}
			}
			b := &block{height: p.height, header: other.body.(prepareRequest)}
			if p.body = (prepareResponse{other.Hash()}); p.kind == dbft.CommitType {
				p.body = keyOf(l.From).commit(b.Hash())
			}
			l.Says("votes for %s", b)
		}),
	},
	{
		Name: "other-view", Doc: "give the view before or after", Messages: allPayloads,
		Tell: resigning(func(l *faults.Liar, p *payload) {
			if p.view++; p.view > 1 && l.Plot%2 == 0 {
				p.view -= 2
			}
			if change, ok := p.body.(changeView); ok {
				p.body = changeView{p.view + 1, change.reason}
			}
			l.Says("says view %d", p.view)
		}),
	},
	{
		Name: "next-height", Doc: "give the next height", Messages: allPayloads,
		Tell: resigning(func(l *faults.Liar, p *payload) {
			p.height++
			l.Says("says height %d", p.height)
		}),
	},
	{
		Name: "change-view", Doc: "ask for a view change in place of what it had to say", Messages: allPayloads,
		Tell: resigning(func(_ *faults.Liar, p *payload) {
			p.kind, p.body = dbft.ChangeViewType, changeView{p.view + 1, dbft.CVTimeout}
		}),
	},
	{
		Name: "impersonate", Doc: "give another validator's index, with its own signature", Messages: votes,
		Tell: resigning(func(l *faults.Liar, p *payload) {
			p.validator = uint16(keyOf(l.To))
		}),
	},
	{
		Name: "partial-recovery", Doc: "leave payloads out of a recovery", Messages: []string{"RecoveryMessage"},
		Tell: resigning(func(l *faults.Liar, p *payload) {
			all := slices.Clone(p.body.(*recovery).payloads)
			p.body = &recovery{slices.DeleteFunc(all, func(*payload) bool { return l.Rand.OneIn(2) })}
		}),
	},
	{
		Name: "forged-block", Doc: "serve a block that only the faulty nodes have signed", Messages: []string{"Blocks"},
		Tell: func(l *faults.Liar, message any) any {
			forged := *message.(blocks)[0]
			forged.header.nonce++
			forged.witness = map[key]commit{}
			for id := range l.Faulty.All() {
				forged.witness[keyOf(id)] = keyOf(id).commit(forged.Hash())
			}
			return blocks{&forged}
		},
	},
	{
		Name: "wrong-result", Doc: "tell a client a wrong result", Messages: []string{"Receipt"},
		Tell: func(l *faults.Liar, message any) any {
			return receipt{message.(receipt).seq, hash(sim.Mix(l.Plot, 0)).String()}
		},
	},
}

// resigning returns a lie that changes a copy of a payload, and signs that as the liar.
// Liars spare each other: each would answer the other's lie with more, in a flood that proves nothing.
func resigning(change func(*faults.Liar, *payload)) func(*faults.Liar, any) any {
	return func(l *faults.Liar, message any) any {
		if l.Faulty.Has(l.To) {
			return nil
		}
		p := *message.(*payload)
		change(l, &p)
		return p.signed(keyOf(l.From))
	}
}
