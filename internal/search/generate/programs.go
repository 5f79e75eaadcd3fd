package generate

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// What only whole programs get. They report little, and their runs are dear, so each run is given more to survive.

func (d *draft) addProgramFaults() {
	if preempt := d.target.Kind(plan.Preempt); d.mayUse(preempt) && preemptedThroughout.comesUp(d.Rand) {
		d.add(preempt, faults.Fault{At: d.warmUp})
		d.lastFault().Node = faults.All
	}
	if d.mayUse(plan.Crash) && interrupted.comesUp(d.Rand) {
		d.addInterruptions()
	}
}

// addInterruptions adds crashes on one cue, each of which waits for its time and for the one before.
func (d *draft) addInterruptions() {
	window, mark, cue := d.drawWindow(), d.drawMark(), d.drawSystemCall().when
	if interruptedAfterReply.comesUp(d.Rand) {
		cue = onReply
	}
	times := make([]time.Duration, interruptions.pick(d.Rand))
	for i := range times {
		times[i] = d.drawTimeIn(window)
	}
	slices.Sort(times)
	for i, at := range times {
		crash := faults.Fault{Then: i > 0, At: at, When: cue}
		if mark != "" {
			crash = d.addSlowWork(faults.Fault{Then: i > 0, At: at, When: mark})
		}
		d.add(plan.Crash, crash)
		d.lastFault().For = d.Rand.Between(time.Microsecond, d.percentOfTimeout(interruptionLength))
	}
}

// drawMark returns the mark whose work is to be interrupted, or nothing if a system call is to be.
func (d *draft) drawMark() string {
	if len(d.marks) == 0 || !d.mayUse(plan.SlowDisk) || !interruptedAfterMark.comesUp(d.Rand) {
		return ""
	}
	return sim.Pick(d.Rand, d.marks...)
}

// addSlowWork slows a node's disk on a cue, and returns a fault that falls into one of its next few syncs.
// Computing takes no time, so on a fast disk the work that follows the cue would be over at once.
func (d *draft) addSlowWork(slow faults.Fault) faults.Fault {
	slow.Do, slow.Node, slow.By = plan.SlowDisk.Name, faults.That, d.percentOfTimeout(interruptedSync)
	slow.For = slow.By * time.Duration(interruptedSyncs.pick(d.Rand))
	d.s.Faults = append(d.s.Faults, slow)
	return faults.Fault{Then: true, After: d.Rand.Between(0, slow.For)}
}

// drawSystemCall draws a trigger that only a whole program has.
func (d *draft) drawSystemCall() trigger {
	kind := systemCalls.pick(d.Rand)
	t := trigger{when: kind.String()}
	switch {
	case kind == trace.Sending:
		t.when += " " + d.AnyMessage()
	case len(d.Paths) > 0 && onSomeFiles.comesUp(d.Rand):
		t.when += " " + sim.Pick(d.Rand, d.Paths...)
	}
	return t
}
