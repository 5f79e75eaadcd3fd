package sim

// What a node tells the checkers. All of it is optional: a node that tells nothing is still checked through its clients.

// Entered reports that the node is now in an epoch: a term, view or ballot.
func (e *Env) Entered(epoch uint64) { e.process().Entered(epoch) }

// Leads reports that the node acts as the leader of an epoch. No other node may ever lead that one.
func (e *Env) Leads(epoch uint64) { e.process().Leads(epoch) }

// StopsLeading reports that the node has given up leading. A crash needs no report.
func (e *Env) StopsLeading(epoch uint64) { e.process().StopsLeading(epoch) }

// Committed reports that the node holds an index to be decided. An index has one digest for the whole run.
func (e *Env) Committed(index, digest uint64) { e.process().Committed(index, digest) }

// Applied reports that a client's request took effect at an index. Do not report a duplicate that was
// recognised. Several requests may share an index; indexes must not fall, except at a restart or a restore.
func (e *Env) Applied(index uint64, client ID, seq uint64) { e.process().Applied(index, client, seq) }

// Restored reports that the node replaced its state by a snapshot of everything up to an index.
func (e *Env) Restored(index uint64) { e.process().Restored(index) }

// State reports a digest of the service's state once everything up to an index is applied.
// It must be the same on all nodes.
func (e *Env) State(index, digest uint64) { e.process().State(index, digest) }

// StateSoFar reports a digest of the service's state just after [Env.Applied], when more requests may share the index.
// It must be the same on all nodes that have applied as many there.
func (e *Env) StateSoFar(index, digest uint64) { e.process().StateSoFar(index, digest) }

// Members reports the configuration that is now in force on this node, if membership can change. Outgoing is
// empty unless the configuration is joint. Report it at every change, and at a restart.
func (e *Env) Members(voters, outgoing, learners NodeSet) {
	e.process().Members(voters, outgoing, learners)
}

// Mark reports anything else worth knowing, with up to three arguments. Campaigns count the runs that reach
// each mark, faults can fire on it, and stories tell it. The name must be a constant.
func (e *Env) Mark(name string, args ...uint64) {
	var fixed [3]uint64
	for i := range min(len(args), len(fixed)) {
		fixed[i] = args[i]
	}
	e.process().Marked(name, fixed[0], fixed[1], fixed[2]) // Copying the array just after filling it would stall the processor.
}
