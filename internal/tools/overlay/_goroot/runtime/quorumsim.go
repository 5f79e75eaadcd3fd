// The scheduler of quorumsim's bubbles. `simrun go` adds this file to package runtime.
//
// A bubble is a synctest bubble, for the sake of its fake timers, with a scheduler of its
// own. At most one of its goroutines is known to Go's scheduler: that one has the turn.
// All others are in _Gwaiting, blocked or queued. The turn passes, to a seeded choice, only
// when its holder blocks in a way that the program can see, yields or exits. Preemption,
// garbage collection and system calls do not pass it, so they cannot reorder anything.

package runtime

import (
	"internal/runtime/atomic"
	"unsafe"
)

// simUsed is set once the process has made a bubble.
var simUsed atomic.Bool

// NewSimBubble is the way in. It is a method so that package bubble can look for it with
// a type assertion, which also compiles against a stock runtime.
//
// A goroutine of the bubble that would die of a panic calls panicked instead, with its
// stack intact. Nothing in the bubble runs after that.
func (*Frames) NewSimBubble(seed uint64, panicked func(any)) any {
	s := &simBubble{
		seed:     seed,
		schedule: simStream(simMix(seed + 1)),
		ties:     simStream(simMix(seed + 2)),
		user:     simStream(simMix(seed + 3)),
		panicked: panicked,
	}
	simUsed.Store(true)
	s.bubble.id = bubbleGen.Add(1)
	s.bubble.sim = s
	lockInit(&s.bubble.mu, lockRankSynctest)
	lockInit(&s.bubble.timers.mu, lockRankTimers)
	return s
}

type simBubble struct {
	bubble   synctestBubble
	panicked func(any)

	mu     mutex  // guards queue against a wake-up from outside the bubble
	queue  gQueue // goroutines that wait only for the turn
	queued uint32

	members guintptr // every live goroutine, linked through simG
	driver  guintptr // the caller of Run or Kill, while it waits
	turns   uint64   // turns given so far
	limit   uint64   // the driver gets the turn back when turns reaches this
	halted  bool     // a goroutine has panicked

	seed                 uint64
	schedule, ties, user simStream

	held  []uintptr          // see simHold
	ranks map[uintptr]uint64 // see simNoteKey
	rank  uint64
}

// simG is what a goroutine of a bubble carries.
type simG struct {
	prev, next guintptr
	sema       uintptr // the semaphore that it is queued on, if any
	blocked    bool    // it gave up the turn, and waking it only queues it
	doomed     bool    // it exits when next scheduled, without running
}

//go:nosplit
func simOf(gp *g) *simBubble {
	if b := gp.bubble; b != nil {
		return b.sim
	}
	return nil
}

// Go queues f as a new goroutine of the bubble.
func (s *simBubble) Go(f func()) {
	gp := getg()
	outer := gp.bubble
	gp.bubble = &s.bubble
	newproc(*(**funcval)(unsafe.Pointer(&f)))
	gp.bubble = outer
}

// Run sets the bubble's clock, fires the timers that are due, and gives turns until every
// goroutine is blocked or the given number is used up, in which case busy is true.
// It returns the time of the earliest timer, or 0.
func (s *simBubble) Run(now int64, turns int) (next int64, busy bool) {
	gp, timers := getg(), &s.bubble.timers
	s.bubble.now = now
	systemstack(func() {
		// As in synctestRun, timer functions take their race context from g0.
		gp.m.curg = nil
		timers.check(now, &s.bubble)
		gp.m.curg = gp
	})
	if !s.halted {
		s.drive(uint64(turns))
	}
	systemstack(func() {
		// The heap is lazy about stopped and reset timers, and its layout depends on
		// addresses. Only a full adjustment makes its head exact.
		timers.lock()
		timers.adjust(now, true)
		if len(timers.heap) > 0 {
			next = timers.heap[0].when
		}
		timers.unlock()
	})
	return next, s.queued > 0
}

// Kill ends every goroutine where it stands, as the death of a process does: no deferred
// call runs. The bubble must not run again.
func (s *simBubble) Kill() {
	for s.members != 0 {
		victim := s.members.ptr()
		victim.sim.doomed = true
		lock(&s.mu)
		s.queue, s.queued = gQueue{}, 0
		unlock(&s.mu)
		s.enqueue(victim)
		s.drive(1)
	}
}

// drive parks the caller until the turn comes back to it.
func (s *simBubble) drive(turns uint64) {
	if s.queued == 0 {
		return
	}
	// The caller may belong to another bubble, as when one node's act makes a fault crash
	// a second. It steps out of that, so as to keep its turn there.
	gp := getg()
	outer := gp.bubble
	gp.bubble = nil
	s.driver.set(gp)
	s.limit = s.turns + turns
	gopark(func(driver *g, p unsafe.Pointer) bool {
		s := (*simBubble)(p)
		s.release(driver)
		s.pass()
		return true
	}, unsafe.Pointer(s), waitReasonCoroutine, traceBlockSync, 1)
	gp.bubble = outer
}

// enqueue is reached from the garbage collector's calls of ready, as far as the compiler
// can tell, so it must have no write barrier.
func (s *simBubble) enqueue(gp *g) {
	lock(&s.mu)
	gp.sim.blocked = false
	s.queue.pushBack(gp)
	s.queued++
	unlock(&s.mu)
}

// pass hands the turn on. It wakes no thread, since its caller's is about to fall idle.
func (s *simBubble) pass() {
	next := s.driver.ptr()
	lock(&s.mu)
	if s.queued > 0 && s.turns < s.limit {
		if s.queued > 1 {
			for skip := s.schedule.below(s.queued); skip > 0; skip-- {
				s.queue.pushBack(s.queue.pop())
			}
		}
		next = s.queue.pop()
		s.queued--
		s.turns++
	}
	unlock(&s.mu)

	if raceenabled {
		raceacquireg(next, s.bubble.raceaddr())
	}
	trace := traceAcquire()
	casgstatus(next, _Gwaiting, _Grunnable)
	if trace.ok() {
		trace.GoUnpark(next, 0)
		traceRelease(trace)
	}
	runqput(getg().m.p.ptr(), next, true)
}

// release tells the race detector that one turn happens before the next.
func (s *simBubble) release(gp *g) {
	if raceenabled {
		racereleasemergeg(gp, s.bubble.raceaddr())
	}
}

// simJoin links a new goroutine into its bubble, if it has one.
func simJoin(gp *g) {
	gp.sim = simG{}
	if s := simOf(gp); s != nil {
		gp.sim.next = s.members
		if head := s.members.ptr(); head != nil {
			head.sim.prev.set(gp)
		}
		s.members.set(gp)
	}
}

// simLeave unlinks an exiting goroutine, and returns its bubble if it has one.
func simLeave(gp *g) *simBubble {
	s := simOf(gp)
	if s == nil {
		return nil
	}
	if prev := gp.sim.prev.ptr(); prev != nil {
		prev.sim.next = gp.sim.next
	} else {
		s.members = gp.sim.next
	}
	if next := gp.sim.next.ptr(); next != nil {
		next.sim.prev = gp.sim.prev
	}
	gp.sim = simG{}
	return s
}

// simSpawn is the go statement inside a bubble.
func simSpawn(fn *funcval, parent *g, pc uintptr) {
	systemstack(func() {
		gp := newproc1(fn, parent, pc, true, waitReasonSynctestWait)
		if s := simOf(gp); s != nil {
			s.enqueue(gp)
		} else {
			ready(gp, 0, true) // one of the runtime's own, which joins no bubble
		}
	})
}

// simBlock returns the bubble whose turn gp gives up by parking, or nil if it keeps it.
func simBlock(gp *g) *simBubble {
	s := simOf(gp)
	if s == nil {
		return nil
	}
	switch why := gp.waitreason; {
	case why.isMutexWait():
		if s.holder(gp.sim.sema) < 0 {
			return nil
		}
	case why.isIdleInSynctest(), why.isChanWait(), why == waitReasonSyncWaitGroupWait:
	default:
		return nil
	}
	s.release(gp)
	gp.sim.blocked = true
	return s
}

// simWake reports whether gp gave up the turn when it parked, and if so queues it.
func simWake(gp *g) bool {
	gp.sim.sema = 0
	if !gp.sim.blocked {
		return false
	}
	simOf(gp).enqueue(gp)
	return true
}

// simYield is Gosched inside a bubble. Every caller of Gosched has a P, and so may write.
//
//go:yeswritebarrierrec
func simYield() {
	gopark(func(gp *g, _ unsafe.Pointer) bool { return simWake(gp) },
		nil, waitReasonSynctestWait, traceBlockSync, 2)
}

// simPanic is the last resort of a panic. It returns only outside a bubble.
func simPanic(value any) {
	s := simOf(getg())
	if s == nil {
		return
	}
	runningPanicDefers.Add(-1)
	s.panicked(value)
	s.halted, s.limit = true, 0
	block()
}

// simDie ends a doomed goroutine that has just become the current one. What it waits on
// must forget it first, since its stack is freed and its g is used again.
func simDie(gp *g) {
	if gp.sim.sema != 0 {
		// This may remove another waiter than gp. That one is doomed too, and removes gp.
		addr := *(**uint32)(unsafe.Pointer(&gp.sim.sema))
		root := semtable.rootFor(addr)
		lockWithRank(&root.lock, lockRankRoot)
		if waiter, _, _ := root.dequeue(addr); waiter != nil {
			root.nwait.Add(-1)
		}
		unlock(&root.lock)
	}
	for waiter := gp.waiting; waiter != nil && waiter.c.get() != nil; waiter = waiter.waitlink {
		c := waiter.c.get()
		lock(&c.lock)
		c.sendq.simRemove(waiter)
		c.recvq.simRemove(waiter)
		waiter.elem.set(nil)
		unlock(&c.lock)
	}
	gp.waiting, gp.activeStackChans = nil, false
	gp.selectDone.Store(0)
	if raceenabled {
		racereleasemergeg(gp, gp.bubble.raceaddr())
		racectxend(gp.racectx)
	}
	if trace := traceAcquire(); trace.ok() {
		trace.GoEnd()
		traceRelease(trace)
	}
	goexit0(gp)
}

func (q *waitq) simRemove(waiter *sudog) {
	for w := q.first; w != nil; w = w.next {
		if w == waiter {
			q.dequeueSudoG(w)
			return
		}
	}
}

// simHold notes that a goroutine of the bubble stands in the way of whoever waits on sema.
// Such a waiter must pass the turn. One that waits for a lock held outside the bubble must
// keep it, or the timing of other threads would decide what runs next.
//
//go:linkname simHold
func simHold(sema *uint32) {
	if s := simOf(getg()); s != nil {
		s.held = append(s.held, uintptr(unsafe.Pointer(sema)))
	}
}

//go:linkname simUnhold
func simUnhold(sema *uint32) {
	if s := simOf(getg()); s != nil {
		if i := s.holder(uintptr(unsafe.Pointer(sema))); i >= 0 {
			last := len(s.held) - 1
			s.held[i] = s.held[last]
			s.held = s.held[:last]
		}
	}
}

func (s *simBubble) holder(sema uintptr) int {
	i := len(s.held) - 1
	for i >= 0 && s.held[i] != sema {
		i--
	}
	return i
}

//go:linkname simInside
func simInside() bool { return simOf(getg()) != nil }
