package faults

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults of a clock. It can run fast or slow and jump forward, but never backward. If the target's safety rests
// on a bound on drift, drawn faults keep within it, and a clock jumps only before its node starts.
// A clock has one rate: that of the latest drift among those in force.

var clockKinds = []*Kind{drift, jump, wildClock}

var drift = &Kind{
	Name: "drift", Doc: "make a node's clock run fast or slow by a rate",
	Needs: KeyNode | KeyRate, Takes: KeyFor, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = d.Victim(f)
		f.For = 0 // A small drift needs the rest of the run to add up.
		f.Rate = sim.Pick[sim.Ratio](d.Rand, -70, -30, -5, 5, 50, 200) * sim.Percent
		if d.ClockBound > 0 {
			f.Rate = sim.Pick(d.Rand, -d.ClockBound, d.ClockBound)
		}
		return true
	},
	Start: startDrift, Tell: tellDrift,
	Exceeds: func(f *Fault, bound sim.Ratio) bool { return max(f.Rate, -f.Rate) > bound },
	Slows: func(f *Fault) time.Duration {
		if max(f.Rate, -f.Rate) <= mildDrift {
			return 0
		}
		return sim.Forever
	},
}

// mildDrift is far above a real clock's, and too little to upset a time-out.
const mildDrift = 5 * sim.Percent

var wildClock = &Kind{
	Name: "wild-clock", Doc: "drift far beyond any bound that the target states",
	Needs: KeyNode | KeyRate, Takes: KeyFor, Weight: 6, OnRequest: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = d.Victim(f)
		f.Rate = sim.Pick[sim.Ratio](d.Rand, -95, -90, -75, 300, 900) * sim.Percent
		f.For = d.Span(200*sim.Percent, 1600*sim.Percent)
		return true
	},
	Start: startDrift, Tell: tellDrift,
}

func startDrift(a *Action) func() {
	a.IdleUnless(anyRuns(a.Node), wasDown)
	return a.eachInstance(func(e *kernel.Instance) func() { return e.Drift(a.Fault.Rate) })
}

func tellDrift(a *Action) string {
	return fmt.Sprintf("%s at %s of true speed", a.tellOf("clock", "runs", "run"), sim.Always+a.Fault.Rate)
}

var jump = &Kind{
	Name: "jump", Doc: "move a node's clock forward by some time; at time 0, give it an offset",
	Needs: KeyNode | KeyBy, Weight: 1,
	Draw: func(d *Draw, f *Fault) bool {
		drawOneOrSeveral(d, f)
		f.By = d.Span(100*sim.Percent, 800*sim.Percent) // Enough for a time-out to run out.
		if d.ClockBound > 0 {                           // Only an offset at time zero keeps within a bound.
			*f = Fault{Do: f.Do, Node: d.AnyNode(), By: f.By}
		}
		return true
	},
	Start: func(a *Action) func() {
		a.IdleUnless(anyRuns(a.Node), wasDown)
		for _, e := range a.Node {
			kernel.Of(e).Jump(a.Fault.By)
		}
		return nil
	},
	Exceeds: func(f *Fault, _ sim.Ratio) bool { return f.At > 0 || f.Cued() },
	Tell: func(a *Action) string {
		return a.tellOf("clock", "jumps", "jump") + " forward by " + sim.FormatDuration(a.Fault.By)
	},
}
