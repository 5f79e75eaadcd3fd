package latency

import (
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A watch follows the leadership among some nodes of a driven run, and the first client's write.
type watch struct {
	x     *scenario.Execution
	among sim.NodeSet

	epoch   uint64      // the highest that any of them has entered
	changes uint64      // epochs that were begun on the way to it
	floor   uint64      // the lowest whose leader counts
	leader  sim.ID      // of epoch, if it has one
	since   uint64      // the step in which it began to lead
	heard   sim.NodeSet // those that have received what it sent since

	writing, served bool
	goal            func() bool
}

func (w *watch) probes() scenario.Probes { return scenario.Probes{Observe: w.observe, Ended: w.ended} }

func (w *watch) observe(e *sim.Env, o *sim.Observation) {
	id := e.ID()
	if !w.among.Has(id) {
		return
	}
	switch arg := o.Args[0]; {
	case o.Kind == sim.Receives:
		// A request for a vote can still be on its way when its sender has won.
		if o.Peer != w.leader || arg < w.since {
			return
		}
		w.heard |= sim.SetOf(id)
	case o.Kind == sim.Leads && arg >= max(w.epoch, w.floor) && (id != w.leader || arg > w.epoch):
		w.enter(arg)
		w.leader, w.since, w.heard = id, uint64(w.x.Sim().Steps()), sim.SetOf(id)
	case o.Kind == sim.Enters && arg > w.epoch:
		w.enter(arg)
	case (o.Kind == sim.StopsLeading || o.Kind == sim.Crashes) && id == w.leader:
		w.leader, w.heard = 0, 0
	default:
		return
	}
	if w.goal != nil && w.goal() {
		w.x.Interrupt()
	}
}

func (w *watch) enter(epoch uint64) {
	w.changes += sim.EpochsBetween(w.epoch, epoch)
	w.epoch, w.leader, w.heard = epoch, 0, 0
}

func (w *watch) ended(c *workload.Call) {
	if c.Client == sim.ClientID(1) {
		w.writing, w.served = false, c.Returned()
		w.x.Interrupt()
	}
}

// lookForSuccessor narrows the watch to the survivors, and to leaders of later epochs.
func (w *watch) lookForSuccessor(survivors sim.NodeSet) {
	w.among, w.floor, w.leader, w.heard = survivors, w.epoch+1, 0, 0
	for _, e := range w.x.Sim().Envs() {
		if survivors.Has(e.ID()) {
			e.Watch(sim.Receives)
		}
	}
}

func (w *watch) hasLeader() bool   { return w.leader != 0 }
func (w *watch) heardLeader() bool { return w.heard == w.among }
func (w *watch) wasServed() bool   { return w.served }

// advance runs until a time, and reports whether the run is still going on.
func (w *watch) advance(until time.Duration) bool {
	for !w.x.Advance(until) && !w.x.Over() {
	}
	return !w.x.Over()
}
