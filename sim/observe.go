package sim

import "strconv"

// A Kind is what an observation tells.
type Kind uint8

// The kinds of observation. A node reports those up to Marks; the kernel reports the rest.
const (
	Enters       Kind = iota + 1 // Args: epoch
	Leads                        // Args: epoch
	StopsLeading                 // Args: epoch
	Commits                      // Args: index, digest
	Applies                      // Args: index, request's number; Peer: its client
	Restores                     // Args: index
	HasState                     // Args: index, digest, and 1 if more requests may follow at that index
	Reconfigures                 // Args: voters, outgoing voters, learners
	Marks                        // Name, and Args as given
	Restarts
	Crashes // Args: unsynced writes lost
	Halts   // it stopped itself, after an injected disk error or with an excuse
	// These four are made only for nodes on which [Env.Watch] has asked for them.
	Sends    // Name, Peer, Message
	Receives // Name, Peer, Message; Args: the step in which it set out
	Syncs    // a sync begins
	Synced
	// Kinds is one more than the last kind.
	Kinds
)

var kindNames = [Kinds]string{
	"", "enters", "leads", "stops-leading", "commits", "applies", "restores", "has-state", "reconfigures", "marks",
	"restarts", "crashes", "halts", "sends", "receives", "syncs", "synced",
}

// String returns the word by which a fault's trigger names the kind.
func (k Kind) String() string { return kindNames[k] }

// An Observation is a fact about one node, in words that no protocol owns.
// Checkers, triggers, coverage, latency studies and reports all read this one stream.
type Observation struct {
	Kind    Kind
	Name    Name
	Peer    ID
	Args    [3]uint64
	Message any
}

// Entered reports that the node is now in an epoch: a term, view or ballot.
func (e *Env) Entered(epoch uint64) { e.report(Enters, epoch, 0) }

// Leads reports that the node acts as the leader of an epoch. No other node may ever lead that one.
func (e *Env) Leads(epoch uint64) { e.report(Leads, epoch, 0) }

// StopsLeading reports that the node has given up leading. A crash needs no report.
func (e *Env) StopsLeading(epoch uint64) { e.report(StopsLeading, epoch, 0) }

// Committed reports that the node holds an index to be decided. An index has one digest for the whole run.
func (e *Env) Committed(index, digest uint64) { e.report(Commits, index, digest) }

// Applied reports that a client's request took effect at an index. Do not report a duplicate that was
// recognised. Several requests may share an index; indexes must not fall, except at a restart or a restore.
func (e *Env) Applied(index uint64, client ID, seq uint64) {
	o := e.begin(Applies)
	o.Peer, o.Args[0], o.Args[1] = client, index, seq
	e.observe(o)
}

// Restored reports that the node replaced its state by a snapshot of everything up to an index.
func (e *Env) Restored(index uint64) { e.report(Restores, index, 0) }

// State reports a digest of the service's state once everything up to an index is applied.
// It must be the same on all nodes.
func (e *Env) State(index, digest uint64) { e.report(HasState, index, digest) }

// StateSoFar reports a digest of the service's state just after [Env.Applied], when more requests may share the index.
// It must be the same on all nodes that have applied as many there.
func (e *Env) StateSoFar(index, digest uint64) {
	o := e.begin(HasState)
	o.Args = [3]uint64{index, digest, 1}
	e.observe(o)
}

// Members reports the configuration that is now in force on this node, if membership can change. Outgoing is
// empty unless the configuration is joint. Report it at every change, and at a restart.
func (e *Env) Members(voters, outgoing, learners NodeSet) {
	o := e.begin(Reconfigures)
	o.Args = [3]uint64{uint64(voters), uint64(outgoing), uint64(learners)}
	e.observe(o)
}

// Mark reports anything else worth knowing, with up to three arguments. Campaigns count the runs that reach
// each mark, faults can fire on it, and stories tell it. The name must be a constant.
func (e *Env) Mark(name string, args ...uint64) {
	o := e.begin(Marks)
	o.Name = e.sim.Name(name)
	for i := range min(len(args), len(o.Args)) {
		o.Args[i] = args[i]
	}
	e.observe(o)
}

// Watch asks for one of the kinds of observation that are not made by default.
func (e *Env) Watch(k Kind) { e.watch |= 1 << k }

func (e *Env) watches(k Kind) bool { return e.watch>>(k&31)&1 != 0 }

func (e *Env) observeIfWatched(k Kind) {
	if e.watches(k) {
		e.report(k, 0, 0)
	}
}

func (e *Env) report(k Kind, a, b uint64) {
	o := e.begin(k)
	o.Args[0], o.Args[1] = a, b
	e.observe(o)
}

// begin returns an observation of the node's own, to be filled in where it lies and passed to observe.
func (e *Env) begin(k Kind) *Observation {
	if !e.queued || e.dying {
		return e.fresh(k)
	}
	o := e.enqueue(observeEffect)
	o.Kind = k
	return o
}

func (e *Env) observe(o *Observation) {
	if !e.queued && !e.dying {
		e.publish(o)
	}
}

// fresh returns the node's scratch observation. A crash, which an observer can cause, must not use it.
func (e *Env) fresh(k Kind) *Observation {
	e.scratch = Observation{}
	e.scratch.Kind = k
	return &e.scratch
}

// publish makes an observation take effect.
func (e *Env) publish(o *Observation) {
	s := e.sim
	if o.Kind < Sends { // Watching must not change the fingerprint.
		name := &s.names.entries[o.Name]
		name.marked = o.Kind == Marks
		s.fold(uint64(o.Kind) ^ o.Args[0]<<8 ^ o.Args[1]*golden ^ name.hash)
	}
	if s.Tracing() && o.Kind != Sends && o.Kind != Receives {
		e.traceObservation(o)
	}
	if s.config.Observe != nil {
		s.config.Observe(e, o)
	}
}

const (
	hasHeight = 1 << 63
	viewBits  = 24
)

// Epoch returns the epoch of a view at a height, for protocols whose views start again at each height.
func Epoch(height, view uint64) uint64 { return hasHeight | height<<viewBits | view&(1<<viewBits-1) }

// EpochsBetween returns how many epochs were begun after one, up to and including a later one.
// The first view of a new height does not count, for no leader has failed.
func EpochsBetween(earlier, later uint64) uint64 {
	if later&hasHeight != 0 && earlier>>viewBits != later>>viewBits {
		return later & (1<<viewBits - 1)
	}
	return later - earlier
}

// FormatEpoch returns "3", or "3 at height 7" for what [Epoch] made.
func FormatEpoch(epoch uint64) string {
	if epoch&hasHeight == 0 {
		return strconv.FormatUint(epoch, 10)
	}
	return FormatEpoch(epoch&(1<<viewBits-1)) + " at height " + FormatEpoch(epoch&^hasHeight>>viewBits)
}
