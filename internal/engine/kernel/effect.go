package kernel

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

type effectKind uint8

const (
	sendEffect effectKind = iota
	observeEffect
	syncEffect
	runEffect // Message is a func()
)

// An effect is something that a handler did after a sync, and that waits for the sync to complete.
type effect struct {
	trace.Observation // for a send: Peer and Message; for a sync: Args[0] is how long it takes
	kind              effectKind
	cause             int32
	writes            uint64 // how many writes to the disk precede it
}

// enqueue adds an effect, whose details the caller fills in.
func (e *Instance) enqueue(kind effectKind) *trace.Observation {
	f := e.effects.push(e)
	*f = effect{}
	f.kind, f.cause, f.writes = kind, e.sim.cause, e.disk.Writes
	return &f.Observation
}

// effect runs f now, or in its turn if effects are queued.
func (e *Instance) effect(f func()) {
	switch {
	case e.dying:
	case e.queued:
		e.enqueue(runEffect).Message = f
	default:
		f()
	}
}

// Send sends a message to a node or client. The message must not be changed afterwards.
// One that is sent to an address where nobody lives is lost.
func (e *Instance) Send(to sim.ID, message any) {
	switch {
	case e.dying:
	case e.queued:
		o := e.enqueue(sendEffect)
		o.Peer, o.Message = to, message
	default:
		e.send(to, message)
	}
}

func (e *Instance) send(to sim.ID, message any) {
	s := e.sim
	typ := s.Name(s.Messages().TypeOf(message))
	s.network.Route(e, to, typ, message)
	if e.watches(trace.Sends) {
		o := e.fresh(trace.Sends)
		o.Name, o.Peer, o.Message = typ, to, message
		e.publish(o)
	}
}

// flush carries out the effects that follow the completed sync at the front of the queue, up to the next sync.
// All the while the effect being carried out stays at the front, where a crash looks for it.
func (e *Instance) flush() {
	for !e.dying {
		e.effects.pop()
		if e.effects.len() == 0 {
			e.queued = false
			return
		}
		f := e.effects.front()
		e.sim.cause = f.cause
		switch f.kind {
		case sendEffect:
			e.send(f.Peer, f.Message)
		case observeEffect:
			e.publish(&f.Observation)
		case runEffect:
			f.Message.(func())()
		case syncEffect:
			e.beginSync(time.Duration(f.Args[0]))
			return
		}
	}
}
