package watchdog

import (
	"slices"
	"sync"
	"time"
)

// A Cause is why an alarm went off.
type Cause int

// The causes. Only the first two are faults of the code under test.
const (
	Hang     Cause = iota + 1 // a handler does not return
	Runaway                   // nodes take memory out of all proportion to their work
	Outgrown                  // the work needs more than a limit allows
)

// An Alarm says which limit was passed. Its message and site do not depend on the moment at which it went off.
type Alarm struct {
	Cause   Cause
	Message string
	Site    string // the function that the message names
	Stack   string // of the code under test
}

// A Tenancy says what else the process does.
type Tenancy int

// The tenancies.
const (
	Alone  Tenancy = iota // it only simulates, one run at a time
	Shared                // it is a test's, with other tests in it
)

const tick = 50 * time.Millisecond

// Wait blocks until a limit is passed. Only one goroutine may call it.
func Wait(limits Limits, tenancy Tenancy) Alarm {
	clock := stopwatch{patience: limits.Patience, tenancy: tenancy}
	heap := newGauge(limits.MemoryMB, tenancy)
	for {
		clock.start()
		time.Sleep(tick)
		runs := look()
		if alarm := clock.check(runs); alarm != nil {
			return *alarm
		}
		if alarm := heap.check(runs); alarm != nil {
			return *alarm
		}
	}
}

// A Simulation executes events, and counts them.
type Simulation interface {
	Run(until time.Duration, maxSteps int) bool
	Steps() int // is called from another goroutine, during Run
}

// A Watch is the watchdog's record of one run. Its zero value is ready for use.
type Watch struct {
	// Traced says that the simulator describes every event, which takes time and memory that are not the nodes'.
	Traced bool

	begun      bool
	simulation Simulation // while it is in watched

	// Once the run has begun, the rest belongs to the goroutine that waits.
	steps  int // at the last look
	stall  stall
	growth growth
}

var watched struct {
	sync.Mutex
	runs []*Watch
}

// Run runs a simulation under the watchdog's eye.
//
//go:noinline
func (w *Watch) Run(s Simulation, until time.Duration, maxSteps int) bool {
	if !w.begun {
		w.begun = true
		w.growth.begin()
	}
	watched.Lock()
	w.simulation = s
	watched.runs = append(watched.runs, w)
	watched.Unlock()
	defer w.leave()
	return s.Run(until, maxSteps)
}

func (w *Watch) leave() {
	watched.Lock()
	defer watched.Unlock()
	w.simulation = nil
	at := slices.Index(watched.runs, w)
	watched.runs = slices.Delete(watched.runs, at, at+1)
}

// look returns the runs that are executing events, with their steps brought up to date.
func look() []*Watch {
	watched.Lock()
	defer watched.Unlock()
	for _, w := range watched.runs {
		w.steps = w.simulation.Steps()
	}
	return slices.Clone(watched.runs)
}
