package kernel

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A Machine is what lies below a node that is a whole program, and outlasts its crashes: its files and its connections.
// The rest of this file is what the kernel does for one.
type Machine interface {
	// Crashed follows each crash, also of a node that was down. It returns how many writes are lost, and words for them.
	Crashed(loss Loss, dice *sim.Rand) (lost uint64, words string)
	// Missed is given each message that arrives while the node is down.
	Missed(message any)
	Corrupt(pattern string, dice *sim.Rand)
}

// Sim returns the world that the instance is in.
func (e *Instance) Sim() *Sim { return e.sim }

// Fold adds something that the node did to the run's fingerprint.
func (e *Instance) Fold(digest uint64) { e.sim.fold(digest) }

// Heeds reports whether anyone wants an observation of a kind that is made only on request.
func (e *Instance) Heeds(k trace.Kind) bool { return e.watches(k) || e.sim.Tracing() && k.IsTraced() }

// Notice makes an observation about a path or a line, which may crash the node.
func (e *Instance) Notice(k trace.Kind, subject string, args ...uint64) {
	if e.Heeds(k) && e.Up() {
		o := e.fresh(k)
		o.Message = subject
		copy(o.Args[:], args)
		e.publish(o)
	}
}

// SendUnlessCrashed is Send, after a trigger has had its chance to come first.
func (e *Instance) SendUnlessCrashed(to sim.ID, message any) (sent bool) {
	if e.watches(trace.Sending) {
		o := e.fresh(trace.Sending)
		o.Name, o.Peer = e.sim.Name(e.sim.Messages().TypeOf(message)), to
		e.publish(o)
	}
	sent = e.Up()
	e.Send(to, message)
	return sent
}

// SendFromBelow sends what the machine does of its own accord, whether or not its node is up. It triggers nothing.
func (e *Instance) SendFromBelow(to sim.ID, message any) {
	e.sim.network.Route(e, to, e.sim.Name(e.sim.Messages().TypeOf(message)), message)
}

// fastestSync is the least that a real disk takes. A program may do nothing but write and sync, and time must pass then.
const fastestSync = 100 * time.Microsecond

// SyncFile calls done as a handler when a sync of one file has completed or failed. Syncs of different files do not wait for each other.
func (e *Instance) SyncFile(path string, done func(failed bool)) {
	faults := e.disk.faultsOn(path)
	at := max(e.sim.now+max(e.drawSyncTime(), fastestSync)+faults.Slow, faults.StallUntil)
	e.disk.busyUntil = max(e.disk.busyUntil, at)
	e.schedule(callInput, at).body = func() { done(faults.FailSyncs) }
}

// MayStop reports whether the node has met an injected disk error since it started, or is Byzantine.
func (e *Instance) MayStop() bool { return e.disk.failed || e.excused }

// Exit is a crash that the node has chosen. Only its process ends, and it is restarted.
func (e *Instance) Exit() { e.haltWith(KeepAll) }

// Fail ends the run after the present event, unless that has failed already.
func (e *Instance) Fail(f Failure) {
	if e.sim.failure == nil {
		f.Node, f.Culprit = e, e.Name()
		e.sim.failure, e.sim.stopped = &f, true
	}
}
