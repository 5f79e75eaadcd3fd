package sim

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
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
func (e *Env) Restart() {
	if e.up {
		return
	}
	s := e.sim
	e.incarnation++
	e.up, e.pauses, e.blocked = true, 0, false
	e.rand = NewRand(s.config.Seed, e.key, uint64(e.incarnation))
	s.running = e
	defer e.haltIfExcused()
	if e.incarnation > 1 {
		e.report(Restarts, 0, 0)
	}
	if e.node = e.start(e); e.node == nil && !e.dying && !e.disk.failed { // A node that halts may give up.
		panic(&Panic{Value: "it returned nil, and must return the node", Site: "Start"})
	}
	e.leave()
}

// Crash kills the node now. If an effect of its own handler caused this, the later effects never happen.
// A node that is down can still lose its disk.
func (e *Env) Crash(loss Loss) {
	if !e.Up() {
		if loss == LoseDisk {
			e.loss, e.disk.logs = loss, nil
		}
		return
	}
	e.dying, e.loss, e.lossFrom = true, loss, e.disk.writes
	e.crashCause, e.midway = e.sim.cause, e.queued || e.sim.running == e
	if e.queued {
		e.lossFrom = e.effects.front().writes
	}
	if e.sim.running != e {
		e.die()
	}
}

func (e *Env) die() {
	e.release()
	lost := e.disk.crash(e.loss, e.lossFrom)
	if e.clock.since > e.sim.now {
		e.clock = *e.undeferred
	}
	e.incarnation++
	e.up, e.dying, e.syncing, e.queued, e.blocked = false, false, false, false, true
	e.timers, e.lastState = e.timers[:0], nil
	e.effects.reset()
	for e.inbox.len() > 0 {
		e.arrive(e.inbox.pop())
	}
	e.publish(&Observation{Kind: Crashes, Args: [3]uint64{lost}})
	e.handled()
}

func (e *Env) release() {
	node := e.node
	e.node = nil
	if stopper, ok := node.(Stopper); ok {
		stopper.Stop()
	}
}

// Pause freezes the node once its present handler has returned, as a long garbage collection would.
// Its clock runs on and its input waits. The result ends the pause; it is for control events.
func (e *Env) Pause() (resume func()) {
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

// HeldUp returns how often a pause has made the node's input or effects wait.
func (e *Env) HeldUp() int { return e.heldUp }

// Halt stops the node on an error that it cannot handle. After an injected disk error that is a crash like
// any other, and so is a panic. At any other time it fails the run.
func (e *Env) Halt(err error) {
	if !e.disk.failed {
		panic(err)
	}
	e.effect(e.halt)
}

// Check is Halt for an error that may be nil.
func (e *Env) Check(err error) {
	if err != nil {
		e.Halt(err)
	}
}

// Excuse says whether a panic on this node counts as a crash and not as a failure, as on a Byzantine node.
func (e *Env) Excuse(excused bool) { e.excused = excused }

func (e *Env) halt() {
	e.Crash(Tear)
	e.publish(&Observation{Kind: Halts})
}

// haltIfExcused is deferred where a control event runs a handler, so that a panic which is only a crash
// does not take the rest of that event with it.
func (e *Env) haltIfExcused() {
	if e.sim.running == e && (e.disk.failed || e.excused) {
		e.sim.panicked(recover())
	}
}

// A Failure is a panic, or a flood of events.
type Failure struct {
	Env     *Env   // the node that panicked, if one did
	Culprit string // its name, or the one that [Sim.Guard] was given
	Value   string // what it panicked with
	Site    string // the function that did
	Stack   string
	Flood   bool
}

var errFlood = errors.New("over four million events are pending")

// Failure returns the failure that ended the run, if one did.
func (s *Sim) Failure() *Failure { return s.failure }

// A Panic carries a panic from another goroutine, with that goroutine's stack. A node that has goroutines
// panics with it in a handler.
type Panic struct {
	Value       any
	Site, Stack string
}

// Error returns the value and the stack, so that both are printed if the panic ends the process.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Recovered describes the panic that a deferred function, its caller, has just recovered.
func Recovered(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{value, panicSite(), string(debug.Stack())}
}

func (s *Sim) panicked(value any) {
	e := s.running
	flood := value == any(errFlood)
	switch {
	case value == nil: // runtime.Goexit, as from testing.T.FailNow, goes on its way.
	case e == nil && !flood:
		panic(value) // No node was running, so the fault is not a node's.
	case !flood && (e.disk.failed || e.excused):
		e.halt()
		e.leave()
	default:
		failure := s.fail(Recovered(value))
		if failure.Flood = flood; e != nil {
			failure.Env, failure.Culprit = e, e.Name()
		}
		s.running = nil
	}
}

// Guard runs code that is no node's, though it may be called in the middle of a handler. If it panics, the run
// fails in the culprit's name. A panic in a handler that it starts is still that node's.
func (s *Sim) Guard(culprit string, f func()) {
	interrupted := s.running
	defer func() {
		if s.running != nil && s.running != interrupted {
			return
		}
		switch value := recover(); value {
		case nil:
		case errFlood:
			panic(value)
		default:
			s.fail(Recovered(value)).Culprit = culprit
		}
	}()
	f()
}

func (s *Sim) fail(p *Panic) *Failure {
	s.failure, s.stopped = &Failure{Value: fmt.Sprint(p.Value), Site: p.Site, Stack: p.Stack}, true
	return s.failure
}

// panicSite returns the innermost function on the panicking stack that is not only passing the panic on.
func panicSite() string {
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for panicking := false; ; {
		frame, more := frames.Next()
		name := frame.Function[strings.LastIndexByte(frame.Function, '/')+1:]
		short := strings.ToLower(name[strings.LastIndexByte(name, '.')+1:])
		relays := strings.HasPrefix(name, "runtime.") || short == "halt" || name == "sim.(*Env).Check" ||
			strings.HasPrefix(short, "panic") || strings.HasPrefix(short, "fatal")
		if panicking && !relays || !more {
			return name
		}
		panicking = panicking || name == "runtime.gopanic"
	}
}
