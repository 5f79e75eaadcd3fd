package pbft

import "slices"

func (r *Replica) startViewTimer() {
	failedViews := r.view - r.productive
	r.viewTimer = r.now + r.cfg.timeoutAfter(failedViews)
}

func (r *Replica) onViewTimeout() {
	if !r.active() {
		r.emit(BackedOff, 0, nil)
	}
	r.leaveFor(r.view + 1)
	r.countViewChanges()
}

// setView moves the replica to a view that it has yet to enter.
func (r *Replica) setView(view View) {
	r.view = view
	r.primary = r.cfg.Primary(view)
	r.viewTimer = Never
	r.carried = nil
}

func (r *Replica) stopLeading() {
	if r.leading() {
		r.emit(StopsLeading, 0, nil)
	}
}

// leaveFor asks for a view, with all that the next primary must not lose (§4.4). Executed sequences are
// included: other replicas may not have executed them.
func (r *Replica) leaveFor(view View) {
	r.stopLeading()
	r.setView(view)
	proofs := []*Message{r.stable}
	for seq := r.stable.Seq + 1; seq <= r.log.highest; seq++ {
		if s := r.log.at(seq); s.prepared != nil {
			proofs = append(proofs, s.prepared)
		}
	}
	m := r.seal(&Message{Header: Header{Type: ViewChange, View: view, Stable: r.stable.Seq}, Attached: proofs})
	r.viewChanges[r.id] = m
	r.promise(m)
	r.emit(LeftView, 0, m)
	r.broadcast(m)
}

func (r *Replica) onViewChange(m *Message) bool {
	if !r.cfg.isReplica(m.From) {
		return false
	}
	if m.From == r.id || m.View <= r.entered || m.View <= r.askedFor(m.From) {
		return true
	}
	if !r.validViewChange(m) {
		return false
	}
	r.viewChanges[m.From] = m
	r.joinViewChange()
	r.countViewChanges()
	return true
}

// joinViewChange follows f+1 replicas that are ahead. One of them is honest,
// so waiting for our own timer would only delay them (§4.5.2).
func (r *Replica) joinViewChange() {
	var asked [MaxReplicas]View
	for id := range r.viewChanges {
		asked[id] = r.askedFor(ID(id))
	}
	if view := vouchedView(asked[:r.cfg.Replicas], r.cfg.Faults()); view > r.view {
		r.emit(Joined, 0, nil)
		r.leaveFor(view)
	}
}

// askedFor returns the highest view that a replica is known to have asked for.
func (r *Replica) askedFor(id ID) View {
	if m := r.viewChanges[id]; m != nil {
		return m.View
	}
	return 0
}

// vouchedView returns the highest view that more than faults replicas have reached. It sorts views.
func vouchedView(views []View, faults int) View {
	slices.Sort(views)
	return views[len(views)-1-faults]
}

// countViewChanges starts the view if this replica is its primary, and otherwise the wait for it. The timer needs
// a quorum, so that a replica that left alone does not run ever further ahead. Replicas that have moved on
// count towards it: they will never ask for this view again.
func (r *Replica) countViewChanges() {
	if r.active() {
		return
	}
	here, beyond := 0, 0
	for id := range r.viewChanges {
		switch view := r.askedFor(ID(id)); {
		case view == r.view:
			here++
		case view > r.view:
			beyond++
		}
	}
	switch {
	case here >= r.quorum && r.primary == r.id:
		r.announceView()
	case here+beyond >= r.quorum && r.viewTimer == Never:
		r.startViewTimer()
	}
}

func (r *Replica) validViewChange(m *Message) bool {
	if len(m.Attached) == 0 || !r.fromReplica(m) || !r.bound(m) {
		return false
	}
	stable := m.Attached[0]
	if stable.Type != CheckpointProof || stable.Seq != m.Stable || !r.validCheckpointProof(stable) {
		return false
	}
	last := stable.Seq
	for _, proof := range m.Attached[1:] {
		switch {
		case proof.Type != PrepareProof || proof.View >= m.View:
			return false
		case proof.Seq <= last || proof.Seq-stable.Seq > r.cfg.Window:
			return false
		case !r.validCertificate(proof, Prepare, r.quorum-1):
			return false
		}
		last = proof.Seq
	}
	return true
}
