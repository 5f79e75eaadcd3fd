package pbft

import "slices"

// startingCheckpoint returns the proof of the highest stable checkpoint in valid view changes.
func startingCheckpoint(viewChanges []*Message) *Message {
	start := viewChanges[0].Attached[0]
	for _, m := range viewChanges[1:] {
		if m.Stable > start.Seq {
			start = m.Attached[0]
		}
	}
	return start
}

// inherit returns what valid view changes oblige the next view to propose (§4.4): for each sequence after start,
// up to the highest that prepared, the pre-prepare that prepared in the highest view, or nil for the null request.
func inherit(viewChanges []*Message) (start Seq, batches []*Message) {
	start = startingCheckpoint(viewChanges).Seq
	for _, m := range viewChanges {
		for _, proof := range m.Attached[1:] {
			if proof.Seq <= start {
				continue
			}
			i := int(proof.Seq - start - 1)
			for len(batches) <= i {
				batches = append(batches, nil)
			}
			if batches[i] == nil || proof.View > batches[i].View {
				batches[i] = proof.Attached[0]
			}
		}
	}
	return start, batches
}

func splitNewView(m *Message) (viewChanges, prePrepares []*Message) {
	i := slices.IndexFunc(m.Attached, func(inner *Message) bool { return inner == nil || inner.Type != ViewChange })
	if i < 0 {
		return m.Attached, nil
	}
	return m.Attached[:i], m.Attached[i:]
}

// announceView starts the view that this replica is the primary of.
func (r *Replica) announceView() {
	var attached []*Message
	for _, m := range r.viewChanges {
		if m != nil && m.View == r.view {
			attached = append(attached, m)
		}
	}
	seq, batches := inherit(attached)
	for _, batch := range batches {
		var requests []*Message
		if batch != nil {
			requests = batch.Attached
		}
		seq++
		attached = append(attached, r.prePrepare(seq, requests))
	}
	m := r.seal(&Message{Header: Header{Type: NewView, View: r.view}, Attached: attached})
	r.enter(m)
	r.broadcast(m)
}

func (r *Replica) onNewView(m *Message) bool {
	if m.View < r.view || m.View == r.entered {
		return true
	}
	if !r.validNewView(m) {
		return false
	}
	r.stopLeading()
	r.enter(m)
	return true
}

func (r *Replica) validNewView(m *Message) bool {
	viewChanges, prePrepares := splitNewView(m)
	if m.From != r.cfg.Primary(m.View) || len(viewChanges) < r.quorum || !r.authentic(m) || !r.bound(m) {
		return false
	}
	var senders replicaSet
	for _, vc := range viewChanges {
		if vc.View != m.View || !r.cfg.isReplica(vc.From) || senders.has(vc.From) {
			return false
		}
		senders = senders.with(vc.From)
		alreadyChecked := vc == r.viewChanges[vc.From]
		if !alreadyChecked && !r.validViewChange(vc) {
			return false
		}
	}
	for _, p := range prePrepares {
		if p.View != m.View || !r.validPrePrepare(p) {
			return false
		}
	}
	return followFrom(prePrepares, viewChanges)
}

// followFrom repeats the primary's computation, and reports whether it gives these pre-prepares.
func followFrom(prePrepares, viewChanges []*Message) bool {
	start, batches := inherit(viewChanges)
	if len(prePrepares) != len(batches) {
		return false
	}
	for i, p := range prePrepares {
		switch {
		case p.Seq != start+Seq(i)+1:
			return false
		case batches[i] == nil && len(p.Attached) > 0:
			return false
		case batches[i] != nil && p.Digest != batches[i].Digest:
			return false
		}
	}
	return true
}

// setNewView moves the replica into the view of a valid NewView, and returns the checkpoint that it starts from.
func (r *Replica) setNewView(m *Message) (start *Message) {
	viewChanges, prePrepares := splitNewView(m)
	start = startingCheckpoint(viewChanges)
	r.setView(m.View)
	r.entered = m.View
	r.newView = m
	r.carried = prePrepares
	r.floor = start.Seq + Seq(len(prePrepares))
	r.assigned = r.floor
	r.unsettled = true
	return start
}

// enter starts to work in the view of a valid NewView (§4.4).
func (r *Replica) enter(m *Message) {
	r.promise(m)
	start := r.setNewView(m)
	r.emitEntry()
	for i := range r.waiting {
		r.waiting[i].proposed = false
	}
	if r.reached(start) {
		r.adoptCheckpoint(start)
	}
	for seq := r.stable.Seq + 1; seq <= r.highWaterMark(); seq++ {
		if s := r.log.at(seq); s.early != nil && s.early.View == r.view {
			r.acceptFresh(s.early)
		}
	}
	if start.Seq > r.executed {
		r.sendStatus()
	}
}

func (r *Replica) emitEntry() {
	r.emit(EnteredView, 0, r.newView)
	if r.leading() {
		r.emit(Leads, 0, nil)
	}
}

// acceptCarried accepts the NewView's pre-prepares as the window comes to hold them: a replica that is behind
// the view's checkpoint has room for them only once it has caught up.
func (r *Replica) acceptCarried() {
	for len(r.carried) > 0 && r.carried[0].Seq <= r.highWaterMark() {
		m := r.carried[0]
		r.carried = r.carried[1:]
		if m.Seq <= r.stable.Seq || r.open(r.log.at(m.Seq)) {
			continue
		}
		if len(m.Attached) > 0 {
			r.emit(CarriedRequest, m.Seq, m)
		} else {
			r.emit(FilledGap, m.Seq, m)
		}
		r.accept(m)
	}
}
