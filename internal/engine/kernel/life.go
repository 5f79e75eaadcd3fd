package kernel

import (
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// Loss says what a crash does to the writes that were not synced.
type Loss uint8

// The kinds of loss.
const (
	LoseAll  Loss = iota
	KeepAll       // only the process died
	Tear          // a random prefix survives, and perhaps a part of the next write
	LoseDisk      // synced writes go too
)

// Restart starts a node that is down, with its disk as the last crash left it.
// It is for control events, not for observers.
func (e *Instance) Restart() {
	if e.up {
		return
	}
	s := e.sim
	e.incarnation++
	e.up, e.pauses, e.blocked = true, 0, false
	*e.Rand() = sim.NewRand(s.config.Seed, e.key, uint64(e.incarnation))
	s.running = e
	defer e.haltIfExcused()
	if e.incarnation > 1 {
		e.report(trace.Restarts, 0, 0)
	}
	e.node = e.start(&e.Env)
	if e.node == nil && !e.dying && !e.disk.failed { // A node that halts may give up.
		panic(&traceback.Panic{Value: "it returned nil, and must return the node", Site: "Start"})
	}
	e.leave()
}

// Crash kills the node now. If an effect of its own handler caused this, the later effects never happen.
// A node that is down can still lose its disk.
func (e *Instance) Crash(loss Loss) {
	if !e.Up() {
		if loss == LoseDisk {
			e.loss = loss
			e.disk.Erase()
		}
		if e.Machine != nil {
			e.Machine.Crashed(loss, &e.disk.rand)
		}
		return
	}
	e.dying, e.loss, e.lossFrom = true, loss, e.disk.Writes
	e.crashCause, e.midway = e.sim.cause, e.queued || e.sim.running == e
	if e.queued {
		e.lossFrom = e.effects.front().writes
	}
	if e.sim.running != e {
		e.die()
	}
}

func (e *Instance) die() {
	e.release()
	lost := e.disk.crash(e.loss, e.lossFrom)
	if e.clock.since > e.sim.now {
		e.clock = *e.undeferred
	}
	e.incarnation++
	e.up, e.dying, e.syncing, e.queued, e.blocked = false, false, false, false, true
	e.timers, e.lastState = e.timers[:0], nil
	e.effects.reset()
	crash := trace.Observation{Kind: trace.Crashes, Args: [3]uint64{lost}}
	if e.Machine != nil {
		crash.Args[0], crash.Message = e.Machine.Crashed(e.loss, &e.disk.rand)
	}
	for e.inbox.len() > 0 {
		e.arrive(e.inbox.pop())
	}
	e.publish(&crash)
	e.handled()
}

func (e *Instance) release() {
	node := e.node
	e.node = nil
	if stopper, ok := node.(sim.Stopper); ok {
		stopper.Stop()
	}
}

// Pause freezes the node once its present handler has returned, as a long garbage collection would.
// Its clock runs on and its input waits. The result ends the pause; it is for control events.
func (e *Instance) Pause() (resume func()) {
	incarnation := e.incarnation
	e.pauses++
	e.blocked = true
	return func() {
		if e.incarnation == incarnation {
			defer e.haltIfExcused()
			e.pauses--
			e.resume()
		}
	}
}

// Incarnation returns a number that grows whenever the node starts or crashes.
func (e *Instance) Incarnation() int { return int(e.incarnation) }

// HeldUp returns how often a pause has made the node's input or effects wait.
func (e *Instance) HeldUp() int { return e.heldUp }

// Halt is a crash after an injected disk error, and otherwise a panic.
func (e *Instance) Halt(err error) {
	if !e.disk.failed {
		panic(err)
	}
	e.effect(e.halt)
}

// Excuse says whether a panic on this node counts as a crash and not as a failure, as on a Byzantine node.
func (e *Instance) Excuse(excused bool) { e.excused = excused }

func (e *Instance) halt() { e.haltWith(Tear) }

func (e *Instance) haltWith(loss Loss) {
	e.Crash(loss)
	e.publish(&trace.Observation{Kind: trace.Halts})
}

// haltIfExcused is deferred where a control event runs a handler, so that a panic which is only a crash
// does not take the rest of that event with it.
func (e *Instance) haltIfExcused() {
	if e.sim.running == e && (e.disk.failed || e.excused) {
		e.sim.panicked(recover())
	}
}
