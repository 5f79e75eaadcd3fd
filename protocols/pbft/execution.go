package pbft

// executeCommitted executes, in order, the sequences that have committed without a gap before them.
func (r *Replica) executeCommitted() {
	for r.err == nil && r.inWindow(r.executed+1) {
		proof := r.log.at(r.executed + 1).committed
		if proof == nil {
			return
		}
		r.executed++
		batch := proof.Attached[0]
		r.execute(batch)
		r.emit(Delivered, r.executed, batch)
		if r.executed%r.cfg.CheckpointInterval == 0 {
			r.takeCheckpoint()
		}
	}
}

// execute applies a batch. A retry, a view change or a faulty primary can order a request more than once;
// it takes effect the first time only.
func (r *Replica) execute(batch *Message) {
	for _, request := range batch.Attached {
		if r.sessions.done(request) {
			r.emit(SkippedDuplicate, batch.Seq, request)
			continue
		}
		result := r.machine.Apply(request.Payload)
		r.sessions.remember(request.From, request.Timestamp, result)
		r.productive = r.entered
		r.emit(Executed, batch.Seq, request)
		r.reply(Reply, request, 0, result)
	}
}
