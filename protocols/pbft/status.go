package pbft

// sendStatus tells the peers where this replica stands. It goes out even when all seems well:
// a replica that the primary starves has no other way to learn that it is behind.
func (r *Replica) sendStatus() {
	r.statusDue = r.now + r.cfg.StatusInterval
	last := r.status
	unchanged := last != nil && last.View == r.entered && last.Seq == r.executed && last.Stable == r.stable.Seq
	if !unchanged { // Otherwise the last one is sent again, which saves a signature.
		m := r.leaves.one()
		m.Header = Header{Type: Status, View: r.entered, Seq: r.executed, Stable: r.stable.Seq}
		r.status = r.sign(m)
	}
	r.broadcast(r.status)
}

// onStatus sends a peer whatever it may lack. This is the only retransmission between replicas.
func (r *Replica) onStatus(m *Message) bool {
	if !r.fromReplica(m) {
		return false
	}
	if m.From != r.id {
		r.repeatView(m)
		r.repeatCheckpoints(m)
		r.repeatSlots(m)
	}
	return true
}

func (r *Replica) repeat(to ID, m *Message) {
	if m != nil {
		r.emit(Retransmitted, m.Seq, m)
		r.send(to, m)
	}
}

func (r *Replica) repeatView(peer *Message) {
	if r.entered > peer.View && r.entered >= r.askedFor(peer.From) {
		r.repeat(peer.From, r.newView)
	}
	if !r.active() && r.view > peer.View {
		r.repeat(peer.From, r.viewChanges[r.id])
	}
}

func (r *Replica) repeatCheckpoints(peer *Message) {
	switch {
	case r.stable.Seq > peer.Seq:
		r.repeat(peer.From, r.state)
	case r.stable.Seq > peer.Stable:
		r.repeat(peer.From, r.stable)
	}
	for seq := r.stable.Seq + r.cfg.CheckpointInterval; seq <= r.executed; seq += r.cfg.CheckpointInterval {
		if seq > peer.Stable {
			r.repeat(peer.From, r.checkpointAt(seq).votes[r.id])
		}
	}
}

// repeatSlots sends proof of what has committed, which holds in any view, and this replica's part in what has not.
func (r *Replica) repeatSlots(peer *Message) {
	if peer.Seq >= r.log.highest { // This also keeps a faulty peer's number from overflowing below.
		return
	}
	for seq := max(peer.Seq, r.stable.Seq) + 1; seq <= r.log.highest; seq++ {
		s := r.log.at(seq)
		switch {
		case s.committed != nil:
			r.repeat(peer.From, s.committed)
		case r.open(s) && peer.View == r.view:
			if r.leading() {
				r.repeat(peer.From, s.proposal)
			} else {
				r.repeat(peer.From, s.prepares.votes[r.id])
			}
			if own := s.commits.votes[r.id]; backs(own, s.proposal) {
				r.repeat(peer.From, own)
			}
		}
	}
}
