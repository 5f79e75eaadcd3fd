package kernel

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// An Instance is one copy of a node or client, through all its restarts. Twins are two under one address.
type Instance struct {
	sim.Env // what its node sees; it calls the methods of the instance

	sim   *Sim
	node  sim.Node
	id    sim.ID
	index int16
	twin  byte
	watch uint32 // optional observations that are wanted, by kind

	incarnation int32
	up          bool
	blocked     bool          // input must wait: it is down, paused or has queued effects
	dying       bool          // it has crashed in the handler that is running, whose later effects are void
	syncing     bool          // a blocking sync is in progress
	excused     bool          // its panics are crashes
	queued      bool          // effects go to the queue
	lead        time.Duration // how far the running handler's clock has jumped
	pauses      int
	heldUp      int    // times that a pause has made input or effects wait
	loss        Loss   // of the crash in progress
	lossFrom    uint64 // the first write that the crash in progress precedes
	crashCause  int32  // its cause in the trace, which shows the crash only once the running handler has returned
	midway      bool   // it cuts a handler short

	clock       clock
	drifts      []*sim.Ratio // in force, the latest last
	undeferred  *clock       // what clock would be, had its last changes not waited for a sync that a crash may cut short
	timers      []timer
	firstTimers [2]timer
	effects     fifo[effect]
	inbox       fifo[input]
	scratch     trace.Observation

	// Machine is set by a node that is a whole program.
	Machine Machine

	disk      disk
	key       uint64
	start     func(*sim.Env) sim.Node
	lastState []sim.Field
}

// Of returns the instance behind what a node sees.
func Of(env *sim.Env) *Instance { return hidden.Of(env).Process.(*Instance) }

// Name returns "n2", or "n2a" and "n2b" for twins.
func (e *Instance) Name() string {
	if e.twin != 0 {
		return e.id.String() + string(rune(e.twin))
	}
	return e.id.String()
}

// Index returns the instance's place in [Sim.Instances].
func (e *Instance) Index() int { return int(e.index) }

// Key returns a number for this instance that does not depend on which others exist.
func (e *Instance) Key() uint64 { return e.key }

// IsCopy reports whether this is the second of two twins.
func (e *Instance) IsCopy() bool { return e.twin == 'b' }

// Node returns what the last start returned, or nil while the node is down.
func (e *Instance) Node() sim.Node { return e.node }

// Up reports whether the node has started and not crashed since.
func (e *Instance) Up() bool { return e.up && !e.dying }

// Settled reports whether the node is up and has no queued effects, so that its memory tells the truth.
func (e *Instance) Settled() bool { return e.node != nil && !e.dying && !e.queued }

// Do runs f as one of the node's handlers at once. It is for control events, on a client, which never has to wait.
func (e *Instance) Do(f func()) {
	e.sim.running = e
	f()
	e.leave()
}

// arrive hands an input that has come due to its node, or makes it wait.
func (e *Instance) arrive(in *input) {
	if in.kind != messageInput && in.incarnation != e.incarnation {
		return
	}
	switch {
	case !e.up:
		if in.kind == messageInput && e.sim.Tracing() {
			e.sim.cause = e.traceArrival(trace.MissedEvent, in)
		}
		if in.kind == messageInput && e.Machine != nil {
			e.Machine.Missed(in.body)
		}
	case in.kind == syncInput:
		e.sim.step()
		e.syncing = false
		e.heldUp += min(e.pauses, 1)
		e.sim.cause = in.cause
		e.madeDurable(e.effects.front().writes)
		e.resume()
	case e.blocked:
		e.heldUp += min(e.pauses, 1)
		*e.inbox.push(e) = *in
	default:
		e.handle(in)
	}
}

// handle runs the handler for an input, which may be overwritten as soon as the handler schedules anything.
func (e *Instance) handle(in *input) {
	s := e.sim
	if in.kind == timerInput && !e.expire(in) {
		return
	}
	s.step()
	s.fold(uint64(s.now)<<20 ^ e.key<<8 ^ uint64(in.kind))
	if s.Tracing() {
		e.traceInput(in)
	}
	s.running = e
	switch in.kind {
	case messageInput:
		from, body, typ := s.envs[in.from].id, in.body, in.typ
		s.delivered++
		s.fold(s.Key(typ) + uint64(from))
		if e.watches(trace.Receives) {
			o := e.fresh(trace.Receives)
			o.Name, o.Peer, o.Args[0], o.Message = typ, from, uint64(in.arg), body
			e.publish(o)
		}
		e.node.Receive(from, body)
	case timerInput:
		e.node.Timer(int(in.arg))
	case syncedInput:
		e.finishSync(in.body.(*pendingSync))
	default:
		in.body.(func())()
	}
	e.leave()
}

// leave ends a handler, or a batch of its queued effects.
func (e *Instance) leave() {
	s := e.sim
	s.running, e.lead = nil, 0
	if e.dying {
		e.die()
		return
	}
	if s.config.States && !e.queued {
		e.traceState()
	}
	e.handled()
}

func (e *Instance) handled() {
	if handled := e.sim.config.Handled; handled != nil {
		handled(e)
	}
}

// resume lets a node that waited go on: first with its queued effects, then with its input.
func (e *Instance) resume() {
	if e.queued && !e.syncing && e.pauses == 0 && e.up {
		e.sim.running = e
		e.flush()
		e.leave()
	}
	e.blocked = e.waits()
	for !e.blocked && e.inbox.len() > 0 {
		e.handle(e.inbox.pop())
	}
}

func (e *Instance) waits() bool { return !e.up || e.queued || e.pauses > 0 }
