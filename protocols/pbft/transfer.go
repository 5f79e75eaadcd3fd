package pbft

import "fmt"

// onCommitProof lets a replica execute what it took no part in: because messages were lost, because the primary
// starves it, or because it left the view alone.
func (r *Replica) onCommitProof(m *Message) bool {
	if !r.inWindow(m.Seq) {
		return true
	}
	s := r.log.at(m.Seq)
	if s.committed != nil {
		return true
	}
	if !r.validCertificate(m, Commit, r.quorum) {
		return false
	}
	r.emit(CaughtUp, m.Seq, m)
	r.commit(s, m)
	return true
}

// onState moves a replica that has fallen behind its peers' logs up to their stable checkpoint.
func (r *Replica) onState(m *Message) bool {
	if m.Seq <= r.executed {
		return r.onCheckpointProof(m)
	}
	if !r.validCheckpointProof(m) || !r.bound(m) {
		return false
	}
	r.emit(TransferredState, m.Seq, m)
	r.restore(m)
	r.stabilize(&m.Header, m.Attached, m.Payload)
	return true
}

// restore replaces the service's state and the reply cache with those of a State.
func (r *Replica) restore(state *Message) {
	snapshot, err := r.sessions.restore(state.Payload)
	if err == nil {
		err = r.machine.Restore(snapshot)
	}
	if err != nil {
		r.stop(fmt.Errorf("restore the state at sequence %d: %w", state.Seq, err))
	}
	r.executed = state.Seq
	r.emit(Restored, state.Seq, state)
}
