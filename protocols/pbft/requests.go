package pbft

import "slices"

// waitingRequest is a request that reached this replica and has not executed.
type waitingRequest struct {
	request  *Message
	proposed bool // by this replica, in this view
}

func (r *Replica) onRequest(m *Message) bool {
	if !r.validRequest(m) {
		return false
	}
	if r.sessions.done(m) {
		if result, ok := r.sessions.result(m); ok {
			r.emit(RepeatedReply, 0, m)
			r.reply(Reply, m, 0, result)
		}
		return true
	}
	r.hold(m)
	return true
}

// hold queues a request that is new, unless its client already has a full window waiting to be proposed.
// Proposed requests do not count: the client may have its result before the primary has executed them.
func (r *Replica) hold(m *Message) {
	held := 0
	var lowest *waitingRequest
	for i := range r.waiting {
		w := &r.waiting[i]
		switch {
		case w.request.From != m.From:
		case w.request.Timestamp == m.Timestamp:
			return
		case !w.proposed:
			held++
			if lowest == nil || w.request.Timestamp < lowest.request.Timestamp {
				lowest = w
			}
		}
	}
	switch {
	case held < r.cfg.ClientWindow:
		r.waiting = append(r.waiting, waitingRequest{request: m})
		r.unsettled = true
		r.forward(m)
	case r.leading() && m.Timestamp > lowest.request.Timestamp:
		// Backups may be timing either request, so the primary drops the lower: it is done once the others execute,
		// being a whole window behind. Otherwise a client could depose the primary by keeping its queue full.
		lowest.request = m
	}
}

func (r *Replica) forward(request *Message) {
	if r.active() && !r.leading() {
		r.emit(Forwarded, 0, request)
		r.send(r.primary, request)
	}
}

// forwardOldest repeats the request that the view timer runs for, so that one lost message does not cost a view.
func (r *Replica) forwardOldest() {
	if len(r.waiting) > 0 {
		r.forward(r.waiting[0].request)
	}
}

// watchRequests forgets requests that have executed, and keeps a backup's view timer running for the oldest
// that has not. Younger requests do not restart it, or a primary could starve one client by serving the others.
func (r *Replica) watchRequests() {
	if len(r.waiting) == 0 {
		return
	}
	oldest := r.waiting[0].request
	r.waiting = slices.DeleteFunc(r.waiting, func(w waitingRequest) bool { return r.sessions.done(w.request) })
	switch {
	case !r.active() || r.leading():
	case len(r.waiting) == 0:
		r.viewTimer = Never
	case r.viewTimer == Never || r.waiting[0].request != oldest:
		r.startViewTimer()
	}
}

// onRead answers from the present state (§5.1). The reply names that state's sequence, and the client matches
// on it too: equal results from different states could otherwise make up a quorum that no single state supports.
func (r *Replica) onRead(m *Message) bool {
	if !r.cfg.FastReads || !r.validRequest(m) {
		return false
	}
	r.emit(AnsweredRead, r.executed, m)
	r.reply(ReadReply, m, r.executed, r.machine.Query(m.Payload))
	return true
}

func (r *Replica) reply(t Type, request *Message, seq Seq, result []byte) {
	m := r.leaves.one()
	m.Type, m.View, m.Seq = t, r.entered, seq
	m.Client, m.Timestamp = request.From, request.Timestamp
	m.Payload = result
	r.send(request.From, r.seal(m))
}
