package pbft

import "fmt"

// recover rebuilds what the replica had said and learnt from its records. What had committed executes again afterwards.
func (r *Replica) recover() {
	records, err := r.storage.Load()
	if err != nil {
		r.stop(fmt.Errorf("load the records: %w", err))
		return
	}
	for i, m := range records {
		replayed := r.replay(m)
		if !replayed {
			r.stop(fmt.Errorf("record %d is corrupt, or was written by another replica or under another configuration", i+1))
			return
		}
	}
	r.productive = r.entered
	if r.active() {
		r.emitEntry()
	}
	if len(records) == 0 {
		return
	}
	r.recoverVotes()
	// The records may have outlived the process without having reached the disk.
	r.unsynced = true
	r.statusDue = r.now
	r.emit(Recovered, r.stable.Seq, nil)
}

// replay applies one record, and reports whether this replica could have written it there.
func (r *Replica) replay(m *Message) bool {
	switch {
	case !m.wellFormed():
		return false
	case m.Type == State && m.Seq > r.executed && r.validCheckpointProof(m) && r.bound(m):
		r.restore(m)
		r.setStable(m)
	case m.Type == NewView && m.View > r.entered && r.validNewView(m):
		r.setNewView(m)
	case m.Type == ViewChange && m.From == r.id && m.View > r.view && r.validViewChange(m):
		r.setView(m.View)
		r.viewChanges[r.id] = m
	case !r.inWindow(m.Seq):
		return false
	case m.Type == PrePrepare && r.validPrePrepare(m):
		r.setProposal(m)
	case m.Type == PrepareProof && r.validCertificate(m, Prepare, r.quorum-1):
		r.log.at(m.Seq).prepared = m
	case m.Type == CommitProof && r.validCertificate(m, Commit, r.quorum):
		r.setCommitted(r.log.at(m.Seq), m)
	default:
		return false
	}
	return true
}

// recoverVotes makes again the votes that the records imply, for peers whose Status shows that they lack them.
func (r *Replica) recoverVotes() {
	for seq := r.stable.Seq + 1; seq <= r.log.highest; seq++ {
		s := r.log.at(seq)
		if !r.open(s) {
			continue
		}
		if r.leading() {
			r.assigned = max(r.assigned, seq)
		} else {
			r.castVote(Prepare, s)
		}
		if backs(s.prepared, s.proposal) {
			r.castVote(Commit, s)
		}
	}
}
