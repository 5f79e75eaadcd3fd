package kernel

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A clock read base at true time since, and gains drift on true time from then on.
type clock struct {
	base, since time.Duration
	drift       sim.Ratio
}

func (c *clock) read(now time.Duration) time.Duration {
	elapsed := now - c.since
	if c.drift != 0 {
		elapsed += c.drift.Of(elapsed)
	}
	return c.base + elapsed
}

// when returns a true time at which the clock reads local, or just past it.
func (c *clock) when(local time.Duration) time.Duration {
	elapsed := local - c.base
	if c.drift != 0 {
		rate, whole := time.Duration(sim.Always+c.drift), time.Duration(sim.Always)
		elapsed = elapsed/rate*whole + (elapsed%rate+2)*whole/rate + 1
	}
	return c.since + elapsed
}

// Now returns the node's own clock, which never runs backwards and goes on through a crash.
// It may be offset from other nodes' clocks, and drift.
func (e *Instance) Now() time.Duration { return e.clock.read(e.sim.now + e.lead) }

// Jump moves the node's clock forward.
func (e *Instance) Jump(by time.Duration) { e.setClock(by, e.clock.drift) }

// Drift makes the node's clock gain a share of true time, which must be above -100%, until undo is called.
// A clock has one rate: that of the latest drift in force.
func (e *Instance) Drift(rate sim.Ratio) (undo func()) {
	e.drifts = append(e.drifts, &rate)
	e.setClock(0, rate)
	return func() {
		e.drifts = slices.DeleteFunc(e.drifts, func(other *sim.Ratio) bool { return other == &rate })
		var earlier sim.Ratio
		if len(e.drifts) > 0 {
			earlier = *e.drifts[len(e.drifts)-1]
		}
		e.setClock(0, earlier)
	}
}

func (e *Instance) setClock(jump time.Duration, drift sim.Ratio) {
	// A handler that waits for a sync has already read the clock up to the end of that sync, so the change
	// takes effect only then. A crash may cut the sync short, and then it has taken effect at once.
	now, effective := e.sim.now, e.sim.now
	if e.queued {
		effective = max(now, e.disk.busyUntil)
	}
	if effective > now {
		before := &e.clock
		if e.clock.since > now { // An earlier change is waiting too.
			before = e.undeferred
		}
		e.undeferred = &clock{base: before.read(now) + jump, since: now, drift: drift}
	}
	e.clock = clock{base: e.clock.read(effective) + jump, since: effective, drift: drift}
	for id := range e.timers {
		e.arm(id)
	}
}

// A timer is moved far more often than it fires, so moving it later leaves the queue alone:
// its input comes due early and is scheduled again.
type timer struct {
	deadline time.Duration // on the node's clock
	due      time.Duration // of the input that stands for it, in true time
	token    int16         // tells that input from those that it replaced
	cause    int32
}

const maxTimers = 1 << 16

// SetTimerAt sets or moves a timer to a time on the node's clock.
func (e *Instance) SetTimerAt(id int, deadline time.Duration) {
	for id >= len(e.timers) {
		if id >= maxTimers {
			panic("timer ids must be small numbers; use Env.After for timers without one")
		}
		e.timers = append(e.timers, timer{deadline: sim.Forever, due: sim.Forever})
	}
	if t := &e.timers[id]; t.deadline != deadline {
		t.deadline, t.cause = deadline, e.sim.cause
		e.arm(id)
	}
}

// After runs f as one of the node's handlers after a while, unless the node crashes first.
func (e *Instance) After(after time.Duration, f func()) {
	at := e.sim.now
	if after > 0 {
		at = max(at, e.clock.when(e.Now()+min(after, sim.MaxTime)))
	}
	e.schedule(callInput, at).body = f
}

func (e *Instance) arm(id int) {
	t := &e.timers[id]
	if t.deadline > 100*sim.MaxTime {
		return
	}
	if at := max(e.clock.when(t.deadline), e.sim.now); at < t.due {
		t.due = at
		t.token++
		in := e.schedule(timerInput, at)
		in.from, in.arg = t.token, int32(id)
	}
}

// expire reports whether a timer's input means that it fires now.
func (e *Instance) expire(in *input) bool {
	t := &e.timers[in.arg]
	if in.from != t.token {
		return false
	}
	t.due = sim.Forever
	if t.deadline > e.Now() {
		e.arm(int(in.arg))
		return false
	}
	t.deadline, in.cause = sim.Forever, t.cause
	return true
}
