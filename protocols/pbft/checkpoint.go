package pbft

import "slices"

// checkpoint is a sequence in the window whose state is being voted on (§4.3).
type checkpoint struct {
	seq   Seq
	state []byte     // nil until this replica has executed seq
	votes []*Message // the first from each replica
}

// checkpointAt returns the checkpoint of a sequence, or nil if the window has none there.
func (r *Replica) checkpointAt(seq Seq) *checkpoint {
	if !r.inWindow(seq) || seq%r.cfg.CheckpointInterval != 0 {
		return nil
	}
	nth := seq / r.cfg.CheckpointInterval
	c := &r.checkpoints[nth%Seq(len(r.checkpoints))]
	if c.votes == nil {
		c.votes = make([]*Message, r.cfg.Replicas)
	}
	if c.seq != seq { // An earlier checkpoint had this place in the ring.
		c.seq = seq
		c.state = nil
		clear(c.votes)
	}
	return c
}

func (r *Replica) takeCheckpoint() {
	c := r.checkpointAt(r.executed)
	r.scratch = r.sessions.appendTo(r.scratch[:0])
	c.state = slices.Concat(r.scratch, r.machine.Snapshot())
	vote := r.vote(Checkpoint, &Header{Seq: c.seq, Digest: r.hasher.Sum(c.state)})
	c.votes[r.id] = vote
	// A view may start from this checkpoint on the strength of the votes alone, and then orders nothing before
	// it again. So a voter must be able to rebuild the state after a crash.
	r.unsynced = true
	r.emit(Checkpointed, c.seq, vote)
	r.broadcast(vote)
	r.countCheckpoint(c)
}

func (r *Replica) onCheckpoint(m *Message) bool {
	c := r.checkpointAt(m.Seq)
	if c == nil || m.From == r.id {
		return true
	}
	if !r.validVote(m) {
		return false
	}
	if c.votes[m.From] == nil {
		c.votes[m.From] = m
		r.countCheckpoint(c)
	}
	return true
}

// countCheckpoint makes a checkpoint stable once a quorum has voted as this replica has.
func (r *Replica) countCheckpoint(c *checkpoint) {
	own := c.votes[r.id]
	if countBacking(c.votes, own) < r.quorum {
		return
	}
	votes := appendBacking(r.lists.empty(r.quorum), c.votes, own, r.quorum)
	r.stabilize(&own.Header, votes, c.state)
}

func (r *Replica) onCheckpointProof(m *Message) bool {
	if !r.reached(m) {
		return true
	}
	if !r.validCheckpointProof(m) {
		return false
	}
	r.adoptCheckpoint(m)
	return true
}

// reached reports whether this replica has voted for the checkpoint of a proof, and does not yet hold it stable.
func (r *Replica) reached(proof *Message) bool {
	c := r.checkpointAt(proof.Seq)
	return c != nil && backs(c.votes[r.id], proof)
}

// adoptCheckpoint makes a checkpoint that the replica has reached stable, by another's valid proof.
func (r *Replica) adoptCheckpoint(proof *Message) {
	r.stabilize(&proof.Header, proof.Attached, r.checkpointAt(proof.Seq).state)
}

// stabilize moves the water marks up to a proven checkpoint. It is never called without the state,
// so a replica can always serve the checkpoint that it claims.
func (r *Replica) stabilize(subject *Header, votes []*Message, state []byte) {
	header := Header{Type: State, Seq: subject.Seq, Digest: subject.Digest}
	r.setStable(&Message{Header: header, Payload: state, Attached: votes})
	r.compact()
	r.emit(Stabilized, r.stable.Seq, r.stable)
}

func (r *Replica) setStable(state *Message) {
	r.state = state
	r.stable = r.proof(CheckpointProof, &state.Header, state.Attached)
	r.unsettled = true
}
