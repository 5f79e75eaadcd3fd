package pbft

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
)

// liar is a Byzantine replica with the means to make messages.
type liar struct {
	*faults.Liar
	*cluster
}

// lie declares a lie. Its tell returns the message to send in place of m, or nil.
func lie(name, doc string, tell func(l liar, m *pbft.Message) *pbft.Message, types ...pbft.Type) faults.Lie {
	tellAny := func(l *faults.Liar, message any) any {
		n, started := l.Node.(*node)
		if !started {
			return nil
		}
		told := tell(liar{l, n.cluster}, message.(*pbft.Message))
		if told == nil {
			return nil // A nil *pbft.Message would not be a nil any.
		}
		return told
	}
	return faults.Lie{Name: name, Doc: doc, Messages: names(types...), Tell: tellAny}
}

// edit returns a copy of m that may be changed, down to its list of attachments.
func edit(m *pbft.Message) *pbft.Message {
	c := *m
	c.Attached = slices.Clone(m.Attached)
	return &c
}

// sign signs m in the name that it bears if that is a faulty node's, and otherwise with the liar's own key,
// which makes a forgery that must be caught.
func (l liar) sign(m *pbft.Message) *pbft.Message {
	if !m.Type.Signed() {
		return m
	}
	signer := address(m.From)
	if !l.Faulty.Has(signer) {
		signer = l.From
	}
	m.Signature = l.keys.of(identity(signer)).Sign(&m.Header)
	return m
}

// seal makes m's digest fit its content, and signs it.
func (l liar) seal(m *pbft.Message) *pbft.Message {
	m.Digest = pbft.ContentDigest(l.keys, m)
	return l.sign(m)
}

// reattach finishes a message whose attachments have changed. Only signed messages bind them by digest.
func (l liar) reattach(m *pbft.Message) *pbft.Message {
	if m.Type.Signed() {
		return l.seal(m)
	}
	return m
}

// recall returns one of the messages of a type that the faulty nodes have seen, alone or attached to another, or nil.
func (l liar) recall(t pbft.Type, wanted func(*pbft.Message) bool) (chosen *pbft.Message) {
	count := 0
	consider := func(m *pbft.Message) {
		count++
		if l.Rand.OneIn(count) { // Reservoir sampling: each is as likely as any other.
			chosen = m
		}
	}
	for _, seen := range l.Seen {
		m := seen.(*pbft.Message)
		if m.Type == t && wanted(m) {
			consider(m)
		}
		for _, inner := range m.Attached {
			if inner.Type == t && wanted(inner) {
				consider(inner)
			}
		}
	}
	return chosen
}

// otherBatch returns a genuine request that a proposal does not hold, or else the null request.
func (l liar) otherBatch(proposal *pbft.Message) []*pbft.Message {
	if len(proposal.Attached) > 0 && l.Rand.OneIn(3) {
		return nil
	}
	request := l.recall(pbft.Request, func(m *pbft.Message) bool {
		isSame := func(held *pbft.Message) bool { return held.Header == m.Header }
		return !slices.ContainsFunc(proposal.Attached, isSame)
	})
	if request == nil {
		return nil
	}
	return []*pbft.Message{request}
}

// propose returns a proposal like another, for a different batch.
func (l liar) propose(like *pbft.Message, batch []*pbft.Message) *pbft.Message {
	return l.seal(&pbft.Message{Header: like.Header, Attached: batch})
}

// votes returns a vote from every faulty node for what subject names.
func (l liar) votes(t pbft.Type, subject *pbft.Message) (votes []*pbft.Message) {
	for id := range l.Faulty.All() {
		header := pbft.Header{Type: t, From: identity(id), View: subject.View, Seq: subject.Seq, Digest: subject.Digest}
		votes = append(votes, l.sign(&pbft.Message{Header: header}))
	}
	return votes
}

// deceived reports whether the receiver is in the camp that the faulty nodes have agreed to tell another story.
// Neither camp is empty.
func (l liar) deceived() bool {
	honest := sim.FirstNodes(l.config.Replicas) &^ l.Faulty
	plot := sim.NewRand(l.Plot)
	camp := sim.NodeSet(plot.Uint64()) & honest
	inside := honest.Pick(&plot)
	outside := (honest &^ sim.SetOf(inside)).Pick(&plot)
	camp |= sim.SetOf(inside)
	camp &^= sim.SetOf(outside)
	return camp.Has(l.To)
}

// plotsOneIn is a chance that falls alike on every faulty node, and for every receiver.
// It uses the upper half of the plot, since the lower picks positions.
func (l liar) plotsOneIn(n uint64) bool { return (l.Plot>>32)%n == 0 }

// nudge returns the number before or after n.
func nudge[T ~uint64](l liar, n T) T {
	if n > 0 && l.Rand.OneIn(2) {
		return n - 1
	}
	return n + 1
}

// garble returns bytes that differ from b in the same way on every faulty node.
func (l liar) garble(b []byte) []byte {
	if len(b) == 0 {
		return []byte("?")
	}
	b = slices.Clone(b)
	b[l.Plot%uint64(len(b))] ^= 1
	return b
}
