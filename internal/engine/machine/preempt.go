package machine

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/guest/frame"
	"github.com/quorumsim/quorumsim/sim"
)

// A preemption is one fault of the kind preempt. All its nodes are held up at the same places.
type preemption struct {
	seed    uint64
	longest time.Duration
}

var preempt = &faults.Kind{
	Name: plan.Preempt, Doc: "hold goroutines up before they take a lock, at some places in the program, by up to some time",
	Needs: faults.KeyNode | faults.KeyBy, Takes: faults.KeyFor, Untimely: true, Fitful: true,
	Draw: func(d *faults.Draw, f *faults.Fault) bool {
		f.Node = sim.Pick(d.Rand, d.Victim(f), faults.All)
		f.By = d.Span(sim.Percent, 20*sim.Percent)
		return true
	},
	Start: func(a *faults.Action) func() {
		p := &preemption{seed: a.Rand.Uint64(), longest: a.Fault.By}
		return a.WhileUp(func(e *sim.Env) func() {
			m := e.Node().(*machine)
			m.preemptions = append(m.preemptions, p)
			return func() {
				m.preemptions = slices.DeleteFunc(m.preemptions, func(other *preemption) bool { return other == p })
			}
		})
	},
	Tell: func(a *faults.Action) string {
		return "goroutines of " + faults.SetOf(a.Node).String() + " are held up at some locks, by up to " + sim.FormatDuration(a.Fault.By)
	},
}

// tellPreemption tells the process of the latest one that is in force, if that has changed.
func (m *machine) tellPreemption() {
	var latest *preemption
	if count := len(m.preemptions); count > 0 {
		latest = m.preemptions[count-1]
	}
	if latest == m.preemption {
		return
	}
	m.preemption = latest
	f := frame.Frame{Kind: frame.Preempt}
	if latest != nil {
		f.ID, f.A = int64(latest.seed), int64(latest.longest)
	}
	m.process.Put(&f)
}

func (m *machine) preempted(place string, delay time.Duration) {
	m.node.Logf("each goroutine is held up for %s before a lock in %s", sim.FormatDuration(delay.Round(time.Microsecond)), place)
}
