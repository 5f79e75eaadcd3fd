package pbft

// propose gives sequences to waiting requests, as far as the pipeline and the high water mark allow (§4.2).
func (r *Replica) propose() {
	if !r.leading() {
		return
	}
	r.assigned = max(r.assigned, r.stable.Seq)
	// Requests are proposed in order of arrival, so all that follow a new one are new as well.
	rest := r.waiting
	for len(rest) > 0 && rest[0].proposed {
		rest = rest[1:]
	}
	for len(rest) > 0 {
		if r.assigned >= r.highWaterMark() {
			r.emit(WindowFull, r.assigned, nil)
			return
		}
		if r.assigned >= r.executed+Seq(r.cfg.Pipeline) {
			return
		}
		size := min(len(rest), r.cfg.MaxBatch)
		r.proposeBatch(rest[:size])
		rest = rest[size:]
	}
}

func (r *Replica) proposeBatch(requests []waitingRequest) {
	batch := make([]*Message, len(requests))
	for i := range requests {
		batch[i] = requests[i].request
		requests[i].proposed = true
	}
	r.assigned++
	m := r.prePrepare(r.assigned, batch)
	if len(batch) > 1 {
		r.emit(Batched, m.Seq, m)
	}
	r.accept(m)
	r.broadcast(m)
}

func (r *Replica) prePrepare(seq Seq, batch []*Message) *Message {
	return r.seal(&Message{Header: Header{Type: PrePrepare, View: r.view, Seq: seq}, Attached: batch})
}

func (r *Replica) onPrePrepare(m *Message) bool {
	if m.View < r.view || m.From == r.id || !r.inWindow(m.Seq) {
		return true
	}
	s := r.log.at(m.Seq)
	if s.proposal != nil && s.proposal.View == m.View {
		return s.proposal.Digest.equal(&m.Digest)
	}
	if !r.validPrePrepare(m) {
		return false
	}
	if m.View > r.entered {
		// Of two early proposals, the one of the nearer view is needed first.
		if s.early == nil || s.early.View < r.view || m.View < s.early.View {
			s.early = m
			r.emit(HeldEarly, m.Seq, m)
		}
		return true
	}
	r.acceptFresh(m)
	return true
}

// acceptFresh accepts a proposal that came on its own, unless the NewView has already settled its sequence.
func (r *Replica) acceptFresh(m *Message) {
	if m.Seq > r.floor {
		r.accept(m)
	}
}

// accept makes m the one proposal for its sequence in the present view.
func (r *Replica) accept(m *Message) {
	r.promise(m)
	r.emit(Accepted, m.Seq, m)
	s := r.setProposal(m)
	if r.primary != r.id {
		r.broadcast(r.castVote(Prepare, s))
	}
	r.advance(s)
}

func (r *Replica) setProposal(m *Message) *slot {
	s := r.log.at(m.Seq)
	s.proposal = m
	s.prepares.recount(m)
	s.commits.recount(m)
	r.log.highest = max(r.log.highest, m.Seq)
	return s
}

// castVote makes and counts this replica's Prepare or Commit for the slot's proposal.
func (r *Replica) castVote(t Type, s *slot) *Message {
	vote := r.vote(t, &s.proposal.Header)
	s.count(vote)
	return vote
}

func (s *slot) count(vote *Message) {
	if vote.Type == Prepare {
		s.prepares.add(vote, s.proposal)
	} else {
		s.commits.add(vote, s.proposal)
	}
}

func (r *Replica) onVote(m *Message) bool {
	if m.From == r.id || !r.inWindow(m.Seq) {
		return true
	}
	if !r.validVote(m) {
		return false
	}
	s := r.log.at(m.Seq)
	s.count(m)
	r.advance(s)
	return true
}

// open reports whether the replica still votes on the slot's proposal. One that has asked for a new view takes
// no more part in the old: its ViewChange would not show what it prepared later (§4.4).
func (r *Replica) open(s *slot) bool { return s.proposal != nil && s.proposal.View == r.view }

// advance moves a slot through the phases that its votes allow.
func (r *Replica) advance(s *slot) {
	// The pre-prepare stands for the primary's vote, so one Prepare less than a quorum is enough.
	alreadyPrepared := s.prepared != nil && s.prepared.View >= r.view
	if s.prepares.count >= r.quorum-1 && r.open(s) && !alreadyPrepared {
		s.prepared = r.certify(PrepareProof, s.proposal, &s.prepares, r.quorum-1)
		r.promise(s.prepared)
		r.emit(Prepared, s.seq, s.proposal)
		r.broadcast(r.castVote(Commit, s))
	}
	// A quorum of commits shows that f+1 honest replicas prepared, whether or not this one is among them.
	if s.commits.count >= r.quorum && (s.committed == nil || s.committed.View < s.proposal.View) {
		r.commit(s, r.certify(CommitProof, s.proposal, &s.commits, r.quorum))
	}
}

func (r *Replica) commit(s *slot, proof *Message) {
	// A fast read counts on a replica never going back behind a reply that it gave, not even by a restart.
	if r.cfg.FastReads {
		r.promise(proof)
	} else {
		r.record(proof)
	}
	r.emit(Committed, s.seq, proof.Attached[0])
	r.setCommitted(s, proof)
}

func (r *Replica) setCommitted(s *slot, proof *Message) {
	s.committed = proof
	r.log.highest = max(r.log.highest, s.seq)
	r.unsettled = true
}
