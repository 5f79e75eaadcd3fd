package sim

import (
	"time"
)

// A Node is the handlers of one process. None of them may block.
type Node interface {
	// Receive handles a message. The sender cannot be forged.
	Receive(from ID, message any)
	// Timer handles the expiry of a timer that [Env.SetTimer] set.
	Timer(id int)
}

// A Stopper is a node that holds something, such as goroutines, which must be released when it crashes
// and when the run ends. Effects made in Stop are discarded.
type Stopper interface{ Stop() }

// An Env is one instance of a node or client, through all its restarts, and the world as that node sees it.
//
// A node's code uses Now, Rand, Send, the timers, the disk, the observations, Logger and Halt.
// The rest is for faults and tests.
type Env struct {
	sim   *Sim
	node  Node
	id    ID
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
	undeferred  *clock // what clock would be, had its last changes not waited for a sync that a crash may cut short
	timers      []timer
	firstTimers [2]timer
	effects     fifo[effect]
	inbox       fifo[input]
	scratch     Observation

	disk      disk
	rand      Rand
	key       uint64
	start     func(*Env) Node
	lastState []Field
}

// ID returns the node's address, which twins share.
func (e *Env) ID() ID { return e.id }

// Name returns "n2", or "n2a" and "n2b" for twins.
func (e *Env) Name() string {
	if e.twin != 0 {
		return e.id.String() + string(rune(e.twin))
	}
	return e.id.String()
}

// Index returns the instance's place in [Sim.Envs].
func (e *Env) Index() int { return int(e.index) }

// Key returns a number for this instance that does not depend on which others exist.
func (e *Env) Key() uint64 { return e.key }

// IsCopy reports whether this is the second of two twins.
func (e *Env) IsCopy() bool { return e.twin == 'b' }

// Rand returns the random stream of this incarnation.
func (e *Env) Rand() *Rand { return &e.rand }

// Node returns what the last start returned, or nil while the node is down.
func (e *Env) Node() Node { return e.node }

// Up reports whether the node has started and not crashed since.
func (e *Env) Up() bool { return e.up && !e.dying }

// Settled reports whether the node is up and has no queued effects, so that its memory tells the truth.
func (e *Env) Settled() bool { return e.node != nil && !e.dying && !e.queued }

// Call runs f as one of the node's handlers, as soon as the node can take input.
// A crash before then discards it.
func (e *Env) Call(f func()) { e.After(0, f) }

// Do runs f as one of the node's handlers at once. It is for control events, on a client, which never has to wait.
func (e *Env) Do(f func()) {
	e.sim.running = e
	f()
	e.leave()
}

// arrive hands an input that has come due to its node, or makes it wait.
func (e *Env) arrive(in *input) {
	if in.kind != messageInput && in.incarnation != e.incarnation {
		return
	}
	switch {
	case !e.up:
		if in.kind == messageInput && e.sim.Tracing() {
			e.traceArrival(MissedEvent, in)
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
func (e *Env) handle(in *input) {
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
		if e.watches(Receives) {
			o := e.fresh(Receives)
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
func (e *Env) leave() {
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

func (e *Env) handled() {
	if handled := e.sim.config.Handled; handled != nil {
		handled(e)
	}
}

// resume lets a node that waited go on: first with its queued effects, then with its input.
func (e *Env) resume() {
	if e.queued && !e.syncing && e.pauses == 0 && e.up {
		e.sim.running = e
		e.flush()
		e.leave()
	}
	for e.blocked = e.waits(); !e.blocked && e.inbox.len() > 0; {
		e.handle(e.inbox.pop())
	}
}

func (e *Env) waits() bool { return !e.up || e.queued || e.pauses > 0 }

// A fifo is a queue that reuses its memory. What pop returns is valid until the next push.
type fifo[T any] struct {
	items []T
	head  int
}

func (f *fifo[T]) len() int  { return len(f.items) - f.head }
func (f *fifo[T]) front() *T { return &f.items[f.head] }
func (f *fifo[T]) reset()    { f.items, f.head = f.items[:0], 0 }

func (f *fifo[T]) pop() *T {
	f.head++
	return &f.items[f.head-1]
}

// push adds an item, which the caller fills in.
func (f *fifo[T]) push(e *Env) *T {
	switch {
	case f.head > len(f.items)/2:
		f.items, f.head = f.items[:copy(f.items, f.items[f.head:])], 0
	case len(f.items) >= MaxPending:
		panic(errFlood)
	case len(f.items) == cap(f.items):
		f.items = ArenaOf[T](e).Grow(f.items, 1)
	}
	f.items = f.items[:len(f.items)+1]
	return &f.items[len(f.items)-1]
}
