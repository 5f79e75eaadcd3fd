package pbft

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
)

var lies = []faults.Lie{
	lie("other-view", "name the view before or after", otherView,
		pbft.PrePrepare, pbft.Prepare, pbft.Commit, pbft.ViewChange, pbft.NewView, pbft.Status, pbft.CommitProof,
		pbft.Reply, pbft.ReadReply),
	lie("other-sequence", "name the sequence, or a client's timestamp, before or after", otherSequence,
		pbft.PrePrepare, pbft.Prepare, pbft.Commit, pbft.Checkpoint, pbft.Status, pbft.CommitProof, pbft.CheckpointProof,
		pbft.State, pbft.Request, pbft.Reply, pbft.ReadReply),
	lie("other-digest", "name another known digest", otherDigest,
		pbft.PrePrepare, pbft.Prepare, pbft.Commit, pbft.Checkpoint, pbft.CommitProof, pbft.CheckpointProof),
	lie("other-request", "propose another known request, or the null request", otherRequest, pbft.PrePrepare),
	lie("swapped-request", "put another request, or a forged one, under the true digest", swappedRequest,
		pbft.PrePrepare, pbft.CommitProof, pbft.Request),
	lie("split", "collude to order the null request for one camp of honest nodes, and the true one for the other", split,
		pbft.PrePrepare, pbft.Prepare, pbft.Commit),
	lie("extra-votes", "prepare and commit at once and twice over, in the name of every faulty node, the primary too", extraVotes,
		pbft.PrePrepare, pbft.Prepare),
	lie("dropped-certificate", "leave out certificates, a view change or a vote", droppedCertificate,
		pbft.ViewChange, pbft.NewView, pbft.CommitProof, pbft.CheckpointProof, pbft.State),
	lie("swapped-certificate", "put an older or a made-up certificate in the place of the true one", swappedCertificate,
		pbft.ViewChange, pbft.NewView, pbft.CommitProof),
	lie("wrong-new-view", "start a view too soon, or with proposals that do not follow from its view changes", wrongNewView,
		pbft.NewView, pbft.ViewChange),
	lie("wrong-reply", "collude on a stale or garbled result", wrongReply, pbft.Reply, pbft.ReadReply),
	lie("corrupt-state", "transfer a stale or garbled state, under the true proof or a made-up one", corruptState, pbft.State),
}

func otherView(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	told.View = nudge(l, m.View)
	l.Says("view %d instead of %d", told.View, m.View)
	return l.sign(told)
}

func otherSequence(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	if m.Timestamp != 0 {
		told.Timestamp = nudge(l, m.Timestamp)
		l.Says("timestamp %d instead of %d", told.Timestamp, m.Timestamp)
	} else {
		told.Seq = nudge(l, m.Seq)
		l.Says("sequence %d instead of %d", told.Seq, m.Seq)
	}
	return l.sign(told)
}

func otherDigest(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	told.Digest = pbft.Digest{}
	other := l.recall(m.Type, func(seen *pbft.Message) bool { return seen.Digest != m.Digest })
	if other != nil {
		told.Digest = other.Digest
	}
	l.Says("another digest")
	return l.sign(told)
}

func otherRequest(l liar, m *pbft.Message) *pbft.Message {
	told := l.propose(m, l.otherBatch(m))
	l.Says("%s instead of %s", batchName(told.Attached), batchName(m.Attached))
	return told
}

func swappedRequest(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	switch {
	case m.Type == pbft.Request:
		told.Payload = l.garble(m.Payload)
		l.Says("a forged command under the true digest")
	case m.Type == pbft.CommitProof || len(m.Attached) > 0 && l.Rand.OneIn(3):
		told.Attached[0] = swappedRequest(l, m.Attached[0])
	default:
		told.Attached = l.otherBatch(m)
		l.Says("%s under the digest of %s", batchName(told.Attached), batchName(m.Attached))
	}
	return told
}

// split makes two camps of honest nodes order different things. The faulty nodes need not talk to collude:
// each can work out the camps, and the digest of the null request.
func split(l liar, m *pbft.Message) *pbft.Message {
	if !l.Faulty.Has(address(l.config.Primary(m.View))) {
		return nil
	}
	told := m
	if l.deceived() {
		told = l.propose(m, nil)
		l.Says("the null request, with votes for it signed %s", l.Faulty)
	} else {
		l.Says("the true request, with votes for it signed %s", l.Faulty)
	}
	if m.Type == pbft.PrePrepare {
		l.voteAtOnce(told)
	}
	return told
}

func extraVotes(l liar, m *pbft.Message) *pbft.Message {
	l.voteAtOnce(m)
	l.Says("an extra vote")
	return nil
}

func (l liar) voteAtOnce(subject *pbft.Message) {
	for _, vote := range slices.Concat(l.votes(pbft.Prepare, subject), l.votes(pbft.Commit, subject)) {
		l.Also(vote)
		l.Also(vote)
	}
}

func droppedCertificate(l liar, m *pbft.Message) *pbft.Message {
	if len(m.Attached) == 0 {
		return nil
	}
	told := edit(m)
	i := l.Rand.IntN(len(m.Attached))
	switch {
	case m.Type != pbft.ViewChange:
		told.Attached = slices.Delete(told.Attached, i, i+1)
		l.Says("without one %v", m.Attached[i].Type)
	case i == 0:
		l.Says("without its checkpoint and certificates")
		return l.blank(m)
	default:
		told.Attached = told.Attached[:i]
		l.Says("without its certificates from sequence %d on", m.Attached[i].Seq)
	}
	return l.reattach(told)
}

// blank returns a view change like m from a replica that knows nothing.
func (l liar) blank(m *pbft.Message) *pbft.Message {
	return l.seal(&pbft.Message{
		Header:   pbft.Header{Type: pbft.ViewChange, From: m.From, View: m.View},
		Attached: []*pbft.Message{{Header: pbft.Header{Type: pbft.CheckpointProof}}},
	})
}

func swappedCertificate(l liar, m *pbft.Message) *pbft.Message {
	if m.Type == pbft.CommitProof {
		return l.madeUp(m, pbft.Commit)
	}
	if len(m.Attached) == 0 {
		return nil
	}
	told := edit(m)
	i := l.Rand.IntN(len(m.Attached))
	genuine := m.Attached[i]
	older := l.recall(genuine.Type, func(seen *pbft.Message) bool {
		if genuine.Type == pbft.CheckpointProof {
			return seen.Seq < genuine.Seq
		}
		return seen.Seq == genuine.Seq && seen.View < genuine.View
	})
	switch {
	case older != nil:
		told.Attached[i] = older
		if older.Type == pbft.CheckpointProof {
			told.Stable = older.Seq
		}
		l.Says("an older %v", older.Type)
	case genuine.Type == pbft.PrepareProof:
		told.Attached[i] = l.madeUp(genuine, pbft.Prepare)
	default:
		return nil
	}
	return l.seal(told)
}

// madeUp returns a certificate like a genuine one for another batch. The faulty nodes' votes fill it by repetition.
func (l liar) madeUp(genuine *pbft.Message, t pbft.Type) *pbft.Message {
	if len(genuine.Attached) == 0 {
		return genuine
	}
	original := genuine.Attached[0]
	proposal := l.propose(original, l.otherBatch(original))
	told := edit(genuine)
	told.Digest = proposal.Digest
	told.Attached[0] = proposal
	votes := l.votes(t, proposal)
	for i := range told.Attached[1:] {
		told.Attached[1+i] = votes[i%len(votes)]
	}
	l.Says("a made-up certificate for %s at sequence %d", batchName(proposal.Attached), told.Seq)
	return told
}

// hastyNewView starts a view on one view change, alone or repeated to look like a quorum, whoever its primary is.
func (l liar) hastyNewView(viewChange *pbft.Message) {
	primary := l.config.Primary(viewChange.View)
	if !l.Faulty.Has(address(primary)) {
		primary = viewChange.From
	}
	copies := sim.Pick(l.Rand, 1, l.config.Quorum())
	l.Also(l.seal(&pbft.Message{
		Header:   pbft.Header{Type: pbft.NewView, From: primary, View: viewChange.View},
		Attached: slices.Repeat([]*pbft.Message{l.blank(viewChange)}, copies),
	}))
	l.Says("a new view that only %s has asked for", l.From)
}

func wrongNewView(l liar, m *pbft.Message) *pbft.Message {
	if m.Type == pbft.ViewChange {
		l.hastyNewView(m)
		return nil
	}
	first := slices.IndexFunc(m.Attached, func(inner *pbft.Message) bool { return inner.Type == pbft.PrePrepare })
	if first < 0 {
		return nil
	}
	// Every receiver hears the same, so that the wrong view can gather a quorum.
	proposals := len(m.Attached) - first
	i := first + int(l.Plot%uint64(proposals))
	told := edit(m)
	if l.plotsOneIn(4) {
		told.Attached = told.Attached[:i]
		l.Says("no proposals from sequence %d on", m.Attached[i].Seq)
	} else {
		told.Attached[i] = l.propose(m.Attached[i], nil)
		l.Says("the null request at sequence %d instead of %s", m.Attached[i].Seq, batchName(m.Attached[i].Attached))
	}
	return l.seal(told)
}

func wrongReply(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	told.Payload = nil
	if len(m.Payload) == 0 || l.plotsOneIn(2) {
		told.Payload = l.garble(m.Payload)
	}
	l.Says("%.40q instead of %.40q", told.Payload, m.Payload)
	return l.seal(told)
}

func corruptState(l liar, m *pbft.Message) *pbft.Message {
	told := edit(m)
	told.Payload = l.garble(m.Payload)
	stale := l.recall(pbft.State, func(seen *pbft.Message) bool { return seen.Seq < m.Seq })
	if stale != nil {
		told.Payload = stale.Payload
	}
	if l.Rand.OneIn(2) {
		l.Says("another state under the true proof")
		return told
	}
	votes := l.votes(pbft.Checkpoint, l.seal(told))
	for i := range told.Attached {
		told.Attached[i] = votes[i%len(votes)]
	}
	l.Says("another state under a made-up proof")
	return told
}
