package latency

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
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

func (w *watch) probes() scenario.Probes {
	return inspect.Hooks{Observe: w.observe, Ended: w.ended}.Probes()
}

func (w *watch) observe(e *kernel.Instance, o *trace.Observation) {
	if !w.among.Has(e.ID()) {
		return
	}
	switch o.Kind {
	case trace.Receives:
		// A request for a vote can still be on its way when its sender has won.
		sentAt := o.Args[0]
		if o.Peer != w.leader || sentAt < w.since {
			return
		}
		w.heard |= sim.SetOf(e.ID())
	case trace.Enters, trace.Leads:
		w.enter(o.Args[0])
		w.follow()
	case trace.StopsLeading, trace.Crashes:
		w.follow()
	default:
		return
	}
	if w.goal != nil && w.goal() {
		w.x.Interrupt()
	}
}

func (w *watch) enter(epoch uint64) {
	if epoch > w.epoch {
		w.changes += sim.EpochsBetween(w.epoch, epoch)
		w.epoch = epoch
		w.forgetLeader()
	}
}

func (w *watch) forgetLeader() {
	w.leader = 0
	w.heard = 0
}

// follow asks the roster who leads. A leader does not count once one of the nodes has entered a later epoch.
func (w *watch) follow() {
	leader, epoch := inspect.Roster(w.x).Acting(w.among)
	if epoch < max(w.epoch, w.floor) {
		leader = 0
	}
	if leader != w.leader {
		w.leader = leader
		w.since = uint64(inspect.Kernel(w.x).Steps())
		w.heard = sim.SetOf(leader)
	}
}

func (w *watch) ended(c *workload.Call) {
	if c.Client == sim.ClientID(1) {
		w.writing, w.served = false, c.Returned()
		w.x.Interrupt()
	}
}

// lookForSuccessor narrows the watch to the survivors, and to leaders of later epochs.
func (w *watch) lookForSuccessor(survivors sim.NodeSet) {
	w.among = survivors
	w.floor = w.epoch + 1
	w.forgetLeader()
	for _, e := range inspect.Kernel(w.x).Instances() {
		if survivors.Has(e.ID()) {
			e.Watch(trace.Receives)
		}
	}
}

func (w *watch) hasLeader() bool   { return w.leader != 0 }
func (w *watch) heardLeader() bool { return w.heard == w.among }
func (w *watch) wasServed() bool   { return w.served }

// advance runs until a time, and reports whether the run is still going on.
func (w *watch) advance(until time.Duration) bool {
	for reached := false; !reached && !w.x.Over(); {
		reached = w.x.Advance(until) // The end of a write interrupts it.
	}
	return !w.x.Over()
}
