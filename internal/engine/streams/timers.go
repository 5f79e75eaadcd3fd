package streams

import (
	"cmp"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

// When an end sends again, probes and gives up. The times are those of Linux.
const (
	leastWait   = 200 * time.Millisecond
	connectWait = time.Second
	longestWait = 120 * time.Second

	// A connection is said to stall after so many time-outs in a row. One lost segment is no news.
	stalledAfter = 2

	connectPatience = 127 * time.Second
	dataPatience    = 924 * time.Second
)

type timers struct {
	// As the process has set them, or zero.
	idleTime  time.Duration // before a keep-alive probe
	probeTime time.Duration // for which that is tried
	dataTime  time.Duration // for which data is

	flight   time.Duration // how long the last segment took that was sent only once
	timeouts int           // since a segment last arrived
	alarm    time.Duration // the earliest that is scheduled; zero for none
}

// firstHasArrived takes only its answer as word that a Dial has.
func (e *end) firstHasArrived() bool {
	awaitsAnswer := e.connecting && e.state == held
	return len(e.outbox) > 0 && e.outbox[0].number <= e.peer.received && !awaitsAnswer
}

// dropArrived stands for an acknowledgement.
func (e *end) dropArrived() {
	now := e.stack.now()
	if e.firstHasArrived() && e.outbox[0].first == e.outbox[0].latest { // Those behind it may only have waited for it.
		e.flight = now - e.outbox[0].first
	}
	for e.firstHasArrived() {
		e.outbox = e.outbox[1:]
		e.timeouts, e.heard = 0, now
	}
	e.arm()
}

// wait returns how long a segment has to arrive before it is sent again.
func (e *end) wait() time.Duration {
	const mostDoublings = 10
	wait := leastWait + 2*e.flight
	if e.connecting {
		wait = connectWait
	}
	return min(wait<<min(e.timeouts, mostDoublings), longestWait)
}

// giveUpTime is for an end that has something unarrived.
func (e *end) giveUpTime() time.Duration {
	first := e.outbox[0]
	switch first.kind {
	case frame.Dial:
		return first.first + connectPatience
	case frame.KeepAlive:
		return first.first + cmp.Or(e.dataTime, e.probeTime)
	}
	return max(first.first, e.heard) + cmp.Or(e.dataTime, dataPatience)
}

// due returns when the end next has something to do.
func (e *end) due() time.Duration {
	switch {
	case e.lostPower():
	case len(e.outbox) > 0:
		return min(e.outbox[0].latest+e.wait(), e.giveUpTime())
	case e.state == held && e.idleTime > 0:
		return e.heard + e.idleTime
	}
	return sim.Forever
}

// arm leaves an alarm that is too early alone. It finds nothing to do, and arms again.
func (e *end) arm() {
	due := max(e.due(), e.stack.now())
	if due == sim.Forever || e.alarm != 0 && e.alarm <= due {
		return
	}
	e.alarm = due
	e.stack.node.Sim().At(due, kernel.StreamRank, func() {
		if e.alarm == due {
			e.alarm = 0
			e.expire()
			e.arm()
		}
	})
}

func (e *end) expire() {
	switch now := e.stack.now(); {
	case e.due() > now:
	case len(e.outbox) == 0:
		e.sendFromBelow(frame.KeepAlive)
	case e.giveUpTime() <= now:
		e.breakOff(true)
	default:
		e.sendAgain()
	}
}

// sendAgain sends all that is overdue or, if that has not helped, only the first segment.
func (e *end) sendAgain() {
	now, overdue := e.stack.now(), e.outbox[:1]
	if e.timeouts == 0 {
		overdue = e.outbox
	}
	for i := range overdue {
		if u := &overdue[i]; u.latest+e.wait() <= now {
			u.latest = now
			e.transmit(u.segment)
		}
	}
	e.timeouts++
	if e.timeouts == stalledAfter && e.state == held {
		e.tell("stalls")
	}
}
