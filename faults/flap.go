package faults

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
)

var flap = &Kind{
	Name: "flap", Doc: "a partition that comes and goes",
	Needs: KeySide | KeyEvery, Takes: KeyFor, Weight: 1, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Every = d.Span(20*sim.Percent, 300*sim.Percent)
		f.For = f.Every * sim.Pick[time.Duration](d.Rand, 3, 5, 7) // Two, three or four outages.
		return drawSide(d, f)
	},
	Start: func(a *Action) func() {
		f := &flapping{action: a, rest: stage.Except(a.Nodes(), a.Side)}
		a.IdleUnless(f.hasStruck, noTraffic)
		f.toggle()
		return f.stop
	},
	Plainer: asPartition,
	Tell: func(a *Action) string {
		return fmt.Sprintf("%s, on and off every %s", partition.Tell(a), sim.FormatDuration(a.Fault.Every))
	},
}

// A flapping partition is one that is in force for a period, and then not for the next.
type flapping struct {
	action  *Action
	heal    func() // nil while the links work
	stopped bool

	rest   []*sim.Env // the other side
	before int        // the traffic between the sides when they were last cut
	struck bool       // a message was stopped in an earlier period
}

func (f *flapping) traffic() int { return f.action.stage().Exchanged(f.action.Side, f.rest) }

func (f *flapping) hasStruck() bool { return f.struck || f.heal != nil && f.traffic() > f.before }

func (f *flapping) toggle() {
	a := f.action
	switch {
	case f.stopped:
		return
	case f.heal == nil:
		f.before = f.traffic()
		f.heal = a.stage().Sever(a.Side, f.rest)
	default:
		f.struck = f.hasStruck()
		f.heal()
		f.heal = nil
	}
	a.stage().Sim.At(a.Now()+a.Fault.Every, kernel.StartRank(a.stage().Index), f.toggle)
}

func (f *flapping) stop() {
	f.stopped = true
	if f.heal != nil {
		f.heal()
	}
}
