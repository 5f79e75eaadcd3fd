package pbft

// refer makes h the header of a vote or a proof for what subject names.
func (h *Header) refer(t Type, subject *Header) {
	h.Type = t
	h.View = subject.View
	h.Seq = subject.Seq
	h.Digest = subject.Digest
}

// vote returns this replica's Prepare, Commit or Checkpoint for what subject names.
func (r *Replica) vote(t Type, subject *Header) *Message {
	m := r.leaves.one()
	m.refer(t, subject)
	return r.sign(m)
}

// proof returns a proof of what subject names.
func (r *Replica) proof(t Type, subject *Header, attached []*Message) *Message {
	m := r.proofs.one()
	m.refer(t, subject)
	m.Attached = attached
	return m
}

// certify returns a proof made of a proposal and the given number of the votes that back it.
func (r *Replica) certify(t Type, proposal *Message, votes *tally, need int) *Message {
	attached := append(r.lists.empty(1+need), proposal)
	attached = appendBacking(attached, votes.votes, proposal, need)
	return r.proof(t, &proposal.Header, attached)
}

func (r *Replica) fromReplica(m *Message) bool { return r.cfg.isReplica(m.From) && r.authentic(m) }

// validVote checks a Prepare, Commit or Checkpoint. The pre-prepare is the primary's vote to prepare,
// so a Prepare from it would count it twice.
func (r *Replica) validVote(m *Message) bool {
	if m.Type == Prepare && m.From == r.cfg.Primary(m.View) {
		return false
	}
	return r.fromReplica(m)
}

// validRequest checks a Request or a Read.
func (r *Replica) validRequest(m *Message) bool {
	if m.From < FirstClient || m.Timestamp == 0 || len(m.Payload) > r.cfg.MaxCommand {
		return false
	}
	return r.authentic(m) && r.bound(m)
}

func (r *Replica) validPrePrepare(m *Message) bool {
	if m.Type != PrePrepare || m.From != r.cfg.Primary(m.View) || len(m.Attached) > r.cfg.MaxBatch || !r.authentic(m) {
		return false
	}
	for _, request := range m.Attached {
		if !r.validRequest(request) {
			return false
		}
	}
	return r.bound(m)
}

// replicaSet has a bit for each replica.
type replicaSet uint64

func (s replicaSet) has(id ID) bool { return s&(1<<id) != 0 }

func (s replicaSet) with(id ID) replicaSet { return s | 1<<id }

// validVotes checks that votes are at least need votes of type t, from distinct replicas, that all back subject.
func (r *Replica) validVotes(votes []*Message, t Type, need int, subject *Message) bool {
	var voters replicaSet
	for _, vote := range votes {
		if vote.Type != t || !backs(vote, subject) || voters.has(vote.From) || !r.validVote(vote) {
			return false
		}
		voters = voters.with(vote.From)
	}
	return len(votes) >= need
}

// validCertificate checks a PrepareProof or a CommitProof.
func (r *Replica) validCertificate(m *Message, t Type, need int) bool {
	if len(m.Attached) == 0 {
		return false
	}
	proposal, votes := m.Attached[0], m.Attached[1:]
	return backs(proposal, m) && r.validPrePrepare(proposal) && r.validVotes(votes, t, need, m)
}

// validCheckpointProof checks the votes of a CheckpointProof or a State. The initial state needs none.
func (r *Replica) validCheckpointProof(m *Message) bool {
	if m.Seq == 0 {
		return len(m.Attached) == 0
	}
	return r.validVotes(m.Attached, Checkpoint, r.quorum, m)
}
