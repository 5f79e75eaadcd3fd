package kernel

import (
	"sync"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/mix"
	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Config is what a simulation starts from. Only Seed is needed.
type Config struct {
	Seed     uint64
	Sync     sim.Range // how long a sync takes
	Messages sim.Messages

	// Observe receives every observation, at the moment when it takes effect. It must not keep the pointer.
	Observe func(*Instance, *trace.Observation)
	// OnlyAwaitedMarks spares Observe the marks that nobody has asked for with [Sim.Await]. They are half of all observations.
	OnlyAwaitedMarks bool
	// Handled is called whenever a node has run or crashed, and may have become [Instance.Settled] or ceased to be.
	Handled func(*Instance)

	// Trace receives every event. With States, it also receives each change in a node's [sim.Describer] state.
	Trace  func(*trace.Event)
	States bool
	// BreakAt makes [sim.Breakpoint] be called just before that step.
	BreakAt int
}

// A Network decides the fate of each message, and calls [Sim.Transmit] for every copy that it carries.
type Network interface {
	Route(from *Instance, to sim.ID, typ trace.Name, body any)
}

// A Sim is one simulated world. It is not safe for concurrent use.
type Sim struct {
	config  Config
	network Network
	envs    []*Instance
	public  []*sim.Env // of each instance
	queue   queue
	names   *names
	arenas  arena.Pool

	now         time.Duration
	order       uint64
	controls    uint64
	steps       int
	delivered   int
	fingerprint uint64
	stopped     bool
	failure     *Failure
	running     *Instance // whose handler is on the stack

	traced int32 // events so far
	cause  int32 // of what happens next
}

var spareSims = sync.Pool{New: func() any { return &Sim{names: newNames()} }}

// New returns an empty world at time zero. Give it a network and nodes, run it, and close it.
func New(config Config) *Sim {
	s := spareSims.Get().(*Sim)
	s.config, s.order = config, firstOrder
	return s
}

// Close stops every node and recycles the world's memory. Neither it nor its nodes may be used afterwards.
func (s *Sim) Close() {
	for _, e := range s.envs {
		e.dying = true
		e.release()
	}
	clear(s.queue.inputs)
	s.arenas.Recycle()
	*s = Sim{
		arenas: s.arenas, envs: s.envs[:0], public: s.public[:0],
		queue: queue{heap: s.queue.heap[:0], inputs: s.queue.inputs[:0]},
		names: s.names.recycled(),
	}
	spareSims.Put(s)
}

// SetNetwork gives the world its network.
func (s *Sim) SetNetwork(n Network) { s.network = n }

// Add makes an instance of a node or client, which is down until [Instance.Restart]. Start is called then, and
// after every crash. A second instance under the same id makes the two twins.
func (s *Sim) Add(id sim.ID, start func(*sim.Env) sim.Node) *Instance {
	e := arena.Of[Instance](&s.arenas).New()
	binding := hidden.Of(&e.Env)
	binding.Process, binding.ID, binding.Disk, binding.Arenas = e, id, &e.disk.Disk, &s.arenas
	e.sim, e.id, e.index, e.start, e.blocked = s, id, int16(len(s.envs)), start, true
	e.timers = e.firstTimers[:0]
	e.key = uint64(id)
	for _, other := range s.envs {
		if other.id == id {
			other.twin, e.twin = 'a', 'b'
			e.key += 1 << 32
		}
	}
	e.disk.rand = sim.NewRand(s.config.Seed, e.key, 'd')
	s.envs, s.public = append(s.envs, e), append(s.public, &e.Env)
	return e
}

// Instances returns every instance, in the order in which they were added.
func (s *Sim) Instances() []*Instance { return s.envs }

// Envs returns them as their nodes see them.
func (s *Sim) Envs() []*sim.Env { return s.public }

// Arenas returns the memory that goes to the next run.
func (s *Sim) Arenas() *arena.Pool { return &s.arenas }

// Seed returns the seed of the run.
func (s *Sim) Seed() uint64 { return s.config.Seed }

// Now returns true time, which no node can see.
func (s *Sim) Now() time.Duration { return s.now }

// Steps returns how many events have been executed.
//
// The watchdog calls it from its own goroutine. A stale count does no harm there, and an atomic one would slow every event.
//
//go:norace
func (s *Sim) Steps() int { return s.steps }

// Delivered returns how many messages have been handled.
func (s *Sim) Delivered() int { return s.delivered }

// Fingerprint returns a hash of every input and observation so far.
func (s *Sim) Fingerprint() uint64 { return mix.Scramble(s.fingerprint) }

// At schedules a control event, such as a fault. At equal times these run before any node's input and in the
// order of their ranks, so it makes no difference when they were scheduled.
func (s *Sim) At(at time.Duration, rank Rank, action func()) {
	s.controls++
	in, slot := s.queue.allot()
	in.kind, in.body = controlInput, action
	t := newTicket(max(at, s.now), uint64(rank)<<rankBits|s.controls&(1<<rankBits-1), slot)
	if s.queue.few < roomForControls {
		s.queue.pushSorted(t)
	} else {
		s.queue.pushHeap(t)
	}
}

// schedule queues an input for the node as it is now, with the present cause.
func (e *Instance) schedule(kind inputKind, at time.Duration) *input {
	s := e.sim
	s.order++
	in, slot := s.queue.allot()
	in.kind, in.to, in.incarnation, in.cause = kind, e.index, e.incarnation, s.cause
	t := newTicket(at, s.order, slot)
	if s.queue.few < roomForInputs {
		s.queue.pushSorted(t)
	} else {
		s.queue.pushHeap(t)
	}
	return in
}

// Stop makes Run return after the present event.
func (s *Sim) Stop() { s.stopped = true }

// Run executes events up to and including the time until, and leaves the clock there. It returns earlier
// after Stop, after a node's failure, or when Steps reaches maxSteps, and reports whether it got to the end.
func (s *Sim) Run(until time.Duration, maxSteps int) bool {
	s.stopped = s.failure != nil
	for !s.runGuarded(until, maxSteps) {
	}
	if s.stopped || s.due(until) {
		return false
	}
	if until != sim.Forever {
		s.now = max(s.now, until)
	}
	return true
}

func (s *Sim) due(until time.Duration) bool {
	first, _ := s.queue.first()
	return first.at <= uint64(until)
}

// runGuarded reports false if a node's panic cut it short.
func (s *Sim) runGuarded(until time.Duration, maxSteps int) (finished bool) {
	defer func() {
		if !finished {
			s.panicked(recover())
		}
	}()
	for !s.stopped && s.steps < maxSteps {
		first, listed := s.queue.first()
		if first.at > uint64(until) {
			break
		}
		s.now = time.Duration(first.at)
		s.queue.pop(listed)
		in := s.queue.redeem(first)
		if in.kind == controlInput {
			s.step()
			s.cause = 0
			in.body.(func())()
		} else {
			s.envs[in.to].arrive(in)
		}
	}
	return true
}

func (s *Sim) step() {
	s.steps++
	if s.steps == s.config.BreakAt {
		sim.Breakpoint()
	}
}

func (s *Sim) fold(value uint64) {
	s.fingerprint = (s.fingerprint<<29 | s.fingerprint>>35 ^ value) * mix.Golden
}
