package watchdog

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
)

// A stopwatch times the event that each run is in.
type stopwatch struct {
	patience time.Duration
	tenancy  Tenancy

	began time.Time // the present tick
	used  time.Duration
}

// A stall is how long a run has been in one event.
type stall struct {
	seen   bool
	step   int
	lasted time.Duration
}

// An interval is the time between two looks.
type interval struct{ wall, cpu time.Duration }

func (c *stopwatch) start() { c.began, c.used = time.Now(), cputime.Used() }

func (c *stopwatch) check(runs []*Watch) *Alarm {
	if c.patience == 0 {
		return nil
	}
	passed := interval{wall: time.Since(c.began), cpu: cputime.Used() - c.used}
	var all stacks // Taking them stops the world, so it is done only for a run that has stalled.
	for _, w := range runs {
		if !w.stall.seen || w.stall.step != w.steps {
			w.stall = stall{seen: true, step: w.steps}
			continue
		}
		if all == nil {
			all = takeStacks()
		}
		g, found := all.culprit(w)
		if !found || c.excuses(w, g) {
			continue
		}
		w.stall.lasted += passed.share(all.working())
		if w.stall.lasted >= c.patience {
			return hang(g, c.patience)
		}
	}
	return nil
}

// share returns how much of an interval counts against an event, when so many goroutines want a processor.
func (i interval) share(working int) time.Duration {
	if working == 0 {
		// The event is blocked. A tick counts as no more than was asked for, so that a suspension counts as nothing.
		return tick
	}
	// The scheduler is fair, and the collector's threads can add to the time of the process but not to that of one event.
	return min(i.cpu/time.Duration(working), i.wall)
}

// excuses reports whether a goroutine's time goes on something that the nodes cannot help:
// on a trace, or on waiting for whoever reads the output of a test.
func (c *stopwatch) excuses(w *Watch, g traceback.Goroutine) bool {
	waitsForNodes := hostsGoroutines(g) && g.Simulates() && !isWorking(g) && !writes(g)
	if w.Traced && g.InSimulator() && !waitsForNodes {
		return true
	}
	return c.tenancy == Shared && writes(g) && !isWorking(g)
}

func writes(g traceback.Goroutine) bool { return g.Calls("os.(*File).Write") }

func hang(g traceback.Goroutine, patience time.Duration) *Alarm {
	frames := g.Tested()
	if frames == nil && !hostsGoroutines(g) {
		return &Alarm{Cause: Outgrown, Message: fmt.Sprintf(
			"the simulator itself spent over %s on one event; raise %s", patience, HangVariable)}
	}
	a := &Alarm{Cause: Hang, Site: handler(frames), Stack: traceback.Format(frames)}
	var what string
	switch {
	case isWorking(g):
		what = "an endless loop in or below " + a.Site
	case g.InSimulator() || frames == nil:
		what = fmt.Sprintf("something in or below %s blocks, which no handler may", a.Site)
	default:
		a.Site = frames[0].Name()
		what = fmt.Sprintf("%s blocks (%s), which no handler may", a.Site, g.State)
	}
	a.Message = fmt.Sprintf("%s: no progress for %s (the limit %s)", what, patience, HangVariable)
	return a
}
