package sim

import "time"

// A clock read base at true time since, and gains drift on true time from then on.
type clock struct {
	base, since time.Duration
	drift       Ratio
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
		rate, whole := time.Duration(Always+c.drift), time.Duration(Always)
		elapsed = elapsed/rate*whole + (elapsed%rate+2)*whole/rate + 1
	}
	return c.since + elapsed
}

// Now returns the node's own clock, which never runs backwards and goes on through a crash.
// It may be offset from other nodes' clocks, and drift.
func (e *Env) Now() time.Duration { return e.clock.read(e.sim.now + e.lead) }

// Drift returns how much the node's clock gains on true time.
func (e *Env) Drift() Ratio { return e.clock.drift }

// SetClock moves the node's clock forward by jump, and makes it gain drift, which must be above -100%, from now on.
func (e *Env) SetClock(jump time.Duration, drift Ratio) {
	// A handler whose sync is in progress has read the clock up to the end of that sync.
	now := max(e.sim.now, e.disk.busyUntil)
	if !e.queued {
		now = e.sim.now
	}
	if at := e.sim.now; now > at {
		before := &e.clock
		if e.clock.since > at {
			before = e.undeferred
		}
		e.undeferred = &clock{before.read(at) + jump, at, drift}
	}
	e.clock = clock{e.clock.read(now) + jump, now, drift}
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

// SetTimer makes the node's Timer handler run after a while. Ids are small numbers, from 0.
// Setting a timer that is running moves it.
func (e *Env) SetTimer(id int, after time.Duration) { e.SetTimerAt(id, e.Now()+min(after, MaxTime)) }

// SetTimerAt is SetTimer for a time on the node's clock. [Forever] stops the timer.
func (e *Env) SetTimerAt(id int, deadline time.Duration) {
	for id >= len(e.timers) {
		if id >= maxTimers {
			panic("timer ids must be small numbers; use Env.After for timers without one")
		}
		e.timers = append(e.timers, timer{deadline: Forever, due: Forever})
	}
	if t := &e.timers[id]; t.deadline != deadline {
		t.deadline, t.cause = deadline, e.sim.cause
		e.arm(id)
	}
}

// StopTimer stops a timer, if it is running.
func (e *Env) StopTimer(id int) { e.SetTimerAt(id, Forever) }

// After runs f as one of the node's handlers after a while, unless the node crashes first.
func (e *Env) After(after time.Duration, f func()) {
	at := e.sim.now
	if after > 0 {
		at = max(at, e.clock.when(e.Now()+min(after, MaxTime)))
	}
	e.schedule(callInput, at, false).body = f
}

func (e *Env) arm(id int) {
	t := &e.timers[id]
	if t.deadline > 100*MaxTime {
		return
	}
	if at := max(e.clock.when(t.deadline), e.sim.now); at < t.due {
		t.due = at
		t.token++
		in := e.schedule(timerInput, at, false)
		in.from, in.arg = t.token, int32(id)
	}
}

// expire reports whether a timer's input means that it fires now.
func (e *Env) expire(in *input) bool {
	t := &e.timers[in.arg]
	if in.from != t.token {
		return false
	}
	t.due = Forever
	if t.deadline > e.Now() {
		e.arm(int(in.arg))
		return false
	}
	t.deadline, in.cause = Forever, t.cause
	return true
}
