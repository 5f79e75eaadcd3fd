package clients

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// In the calm phase every client is owed a result. An operation that fails or is given up then is performed again,
// until it returns or the run fails for liveness.

// closingReads is how many keys the first client reads at the end of a run, after one last write.
const closingReads = 3

// Calm ends the drawing of operations and begins the closing ones.
func (w *Workload) Calm() {
	w.calm = true
	w.calmAt = w.sim.Now()
	if w.config.List != nil {
		return
	}
	for k := range w.drivers {
		w.drivers[k].quota = 0
		w.drivers[k].due = sim.Forever
	}
	first := &w.drivers[0]
	first.closing = 1 + w.keysToRead()
	first.plan()
}

func (w *Workload) keysToRead() int { return min(w.config.Keys, closingReads) }

// SearchTime returns how long a client may take in the calm phase to come upon a node that works.
// The built-in one may have to time out on every node first, twice over.
func (w *Workload) SearchTime() time.Duration {
	return 2 * time.Duration(w.cluster.Nodes) * max(w.config.Timeout, w.slowest) * crowding(len(w.drivers))
}

// A Wait is a client's wait for a result.
type Wait struct {
	Since  time.Duration // when it first asked
	Place  int           // of its latest call, in the history
	Calls  int           // how many it has made for this result
	Reason string        // why the last of them to end got none, if anyone said
}

// LongestWait returns the wait that began first, if any client waits.
func (w *Workload) LongestWait() (longest Wait, found bool) {
	consider := func(tasks []task) {
		for _, t := range tasks {
			earlier := t.Since < longest.Since || t.Since == longest.Since && t.Place < longest.Place
			if !found || earlier {
				longest, found = t.Wait, true
			}
		}
	}
	for k := range w.drivers {
		consider(w.drivers[k].open)
		consider(w.drivers[k].owed)
	}
	return longest, found
}

// mostRepeats is how often in one of the target's time-outs an operation is repeated, however impatient its client.
const mostRepeats = 100

// owe plans to repeat an operation that has ended without a result. The repeat comes a time-out after the operation
// began, so a node that refuses at once is asked no more often than one that is silent, and time moves on to the deadline.
func (d *driver) owe(t task) {
	pause := max(d.config.Timeout, d.cluster.Timeout/mostRepeats)
	call := d.history.calls[t.Place]
	t.Reason = call.Reason
	t.repeatAt = max(call.Op.At+pause, d.sim.Now()+moment)
	d.owed = append(d.owed, t)
	d.due = sim.Forever // It goes before whatever else was planned.
}

// repeat returns the first of the owed operations, and the wait that it goes on with.
func (d *driver) repeat() (workload.Op, Wait) {
	t := d.owed[0]
	d.owed = d.owed[1:]
	op := d.history.calls[t.Place].Op
	op.To = 0
	d.address(&op)
	// A list that was made from a history has the repeats too, and they must not be performed twice.
	if len(d.list) > 0 && d.list[0] == op {
		d.list = d.list[1:]
	}
	return op, t.Wait
}
