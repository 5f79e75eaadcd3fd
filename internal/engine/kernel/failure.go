package kernel

import (
	"errors"
	"fmt"

	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// A Failure is a panic, a flood of events, or what a [Machine] says has gone wrong.
type Failure struct {
	Node    *Instance // the node that panicked, if one did
	Culprit string    // its name, or the one that [Sim.Guard] was given
	Value   string    // what it panicked with
	Site    string    // the function that did
	Stack   string
	Flood   bool

	// From a Machine, Value is a whole message.
	Check     string // that is violated
	Undecided bool   // nothing is, but the run cannot go on
}

var errFlood = errors.New("over four million events are pending")

// Failure returns the failure that ended the run, if one did.
func (s *Sim) Failure() *Failure { return s.failure }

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
		failure := s.fail(traceback.Recovered(value))
		failure.Flood = flood
		if e != nil {
			failure.Node, failure.Culprit = e, e.Name()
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
			s.fail(traceback.Recovered(value)).Culprit = culprit
		}
	}()
	f()
}

func (s *Sim) fail(p *traceback.Panic) *Failure {
	s.failure, s.stopped = &Failure{Value: fmt.Sprint(p.Value), Site: p.Site, Stack: p.Stack}, true
	return s.failure
}
