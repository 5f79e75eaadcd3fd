package kernel

import (
	"github.com/quorumsim/quorumsim/internal/base/mix"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// A node reports through [sim.Env], which documents these.

func (e *Instance) Entered(epoch uint64) { e.report(trace.Enters, epoch, 0) }

func (e *Instance) Leads(epoch uint64) { e.report(trace.Leads, epoch, 0) }

func (e *Instance) StopsLeading(epoch uint64) { e.report(trace.StopsLeading, epoch, 0) }

func (e *Instance) Committed(index, digest uint64) { e.report(trace.Commits, index, digest) }

func (e *Instance) Applied(index uint64, client sim.ID, seq uint64) {
	o := e.begin(trace.Applies)
	o.Peer, o.Args[0], o.Args[1] = client, index, seq
	e.observe(o)
}

func (e *Instance) Restored(index uint64) { e.report(trace.Restores, index, 0) }

func (e *Instance) State(index, digest uint64) { e.report(trace.HasState, index, digest) }

func (e *Instance) StateSoFar(index, digest uint64) {
	o := e.begin(trace.HasState)
	o.Args = [3]uint64{index, digest, 1}
	e.observe(o)
}

func (e *Instance) Members(voters, outgoing, learners sim.NodeSet) {
	o := e.begin(trace.Reconfigures)
	o.Args = [3]uint64{uint64(voters), uint64(outgoing), uint64(learners)}
	e.observe(o)
}

func (e *Instance) Marked(name string, a, b, c uint64) {
	o := e.begin(trace.Marks)
	o.Name = e.sim.Name(name)
	o.Args[0], o.Args[1], o.Args[2] = a, b, c
	e.observe(o)
}

// Watch asks for one of the kinds of observation that are not made by default.
func (e *Instance) Watch(k trace.Kind) { e.watch |= 1 << k }

func (e *Instance) watches(k trace.Kind) bool { return e.watch>>(k&31)&1 != 0 }

func (e *Instance) observeIfWatched(k trace.Kind) {
	if e.watches(k) {
		e.report(k, 0, 0)
	}
}

func (e *Instance) report(k trace.Kind, a, b uint64) {
	o := e.begin(k)
	o.Args[0], o.Args[1] = a, b
	e.observe(o)
}

// begin returns an observation of the node's own, to be filled in where it lies and passed to observe.
func (e *Instance) begin(k trace.Kind) *trace.Observation {
	if !e.queued || e.dying {
		return e.fresh(k)
	}
	o := e.enqueue(observeEffect)
	o.Kind = k
	return o
}

func (e *Instance) observe(o *trace.Observation) {
	if !e.queued && !e.dying {
		e.publish(o)
	}
}

// fresh returns the node's scratch observation. A crash, which an observer can cause, must not use it.
func (e *Instance) fresh(k trace.Kind) *trace.Observation {
	e.scratch = trace.Observation{}
	e.scratch.Kind = k
	return &e.scratch
}

// publish makes an observation take effect.
func (e *Instance) publish(o *trace.Observation) {
	s := e.sim
	if o.Kind < trace.Sends { // Watching must not change the fingerprint.
		name := &s.names.entries[o.Name]
		name.marked = o.Kind == trace.Marks
		s.fold(uint64(o.Kind) ^ o.Args[0]<<8 ^ o.Args[1]*mix.Golden ^ name.hash)
	}
	if s.Tracing() && o.Kind.IsTraced() {
		e.traceObservation(o)
	}
	if o.Kind == trace.Marks && s.config.OnlyAwaitedMarks && !s.names.entries[o.Name].awaited {
		return
	}
	if s.config.Observe != nil {
		s.config.Observe(e, o)
	}
}
