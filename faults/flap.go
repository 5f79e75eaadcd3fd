package faults

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
)

var flap = &Kind{
	Name: "flap", Doc: "a partition that comes and goes",
	Needs: KeySide | KeyEvery, Takes: KeyFor, Weight: 1, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Every = d.Span(20*sim.Percent, 300*sim.Percent)          // Of the target's time-out.
		f.For = f.Every * sim.Pick[time.Duration](d.Rand, 3, 5, 7) // Two, three or four outages.
		return drawSide(d, f)
	},
	Start: func(a *Action) func() {
		f := &flapping{action: a, rest: stage.Except(a.Nodes(), a.Side)}
		a.IdleUnless(f.hasStruck, noTraffic)
		stop := a.Repeat(f.toggle)
		return func() {
			stop()
			if f.isCut() {
				f.heal()
			}
		}
	},
	Plainer: asPartition,
	Tell: func(a *Action) string {
		return fmt.Sprintf("%s, on and off every %s", partition.Tell(a), sim.FormatDuration(a.Fault.Every))
	},
}

// A flapping partition is one that is in force for a period, and then not for the next.
type flapping struct {
	action *Action
	rest   []*sim.Env // the other side
	heal   func()     // nil while the links work

	sentAtCut     int  // what sent returned when the links were last cut
	struckEarlier bool // a message was stopped in an outage that has ended
}

// sent counts the messages between the sides, whether they arrived or not.
func (f *flapping) sent() int { return f.action.stage().Exchanged(f.action.Side, f.rest) }

func (f *flapping) isCut() bool { return f.heal != nil }

// hasStruck reports whether any outage has stopped a message.
func (f *flapping) hasStruck() bool {
	struckNow := f.isCut() && f.sent() > f.sentAtCut
	return f.struckEarlier || struckNow
}

func (f *flapping) toggle() {
	if f.isCut() {
		f.struckEarlier = f.hasStruck()
		f.heal()
		f.heal = nil
		return
	}
	f.sentAtCut = f.sent()
	f.heal = f.action.stage().Sever(f.action.Side, f.rest)
}
