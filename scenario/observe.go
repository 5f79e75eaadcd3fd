package scenario

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// observe hands each observation to the roster, to the checkers, and then to the fault plan.
func (x *Execution) observe(e *kernel.Instance, o *trace.Observation) {
	id := e.ID()
	isMark := o.Kind == trace.Marks // Only triggers and hooks read those.
	if !isMark && !id.IsClient() {
		x.roster.Observe(id, o)
	}
	if observe := hidden.In(&x.probes.hooks).Observe; observe != nil {
		observe(e, o)
	}
	if id.IsClient() || x.over {
		return
	}
	if o.Kind == trace.Crashes && o.Args[0] > 0 {
		x.sim.Reach(ReachedLostWrite)
	}
	if !isMark && !x.plan.Byzantine.Has(id) {
		if v := x.invariants.Observe(id, x.sim.Steps(), o); v != nil {
			x.fail(v)
			return
		}
		x.progress.Observe(id, o)
		if x.calm.begun {
			x.observeCalm(o)
		}
	}
	x.plan.Observe(e, o)
}

func (x *Execution) ended(c *workload.Call) {
	if c.Returned() {
		x.completed++
		x.budget.served, x.calm.answeredAt = x.sim.Steps(), x.sim.Now()
		x.sim.Reach(ReachedOperation)
		if !x.underFaults && (x.network.Disturbs() || x.plan.Active()) {
			x.underFaults = true
			x.sim.Reach(ReachedUnderFaults)
		}
	}
	if c.Outcome == workload.Failed && !c.ReadOnly && !x.over { // A read has no effect to take.
		if v := x.invariants.Failed(c.Client, c.Seq, x.sim.Steps()); v != nil {
			x.fail(v)
		}
	}
	if ended := hidden.In(&x.probes.hooks).Ended; ended != nil {
		ended(c)
	}
	if x.calm.begun {
		x.endIfSettled()
	}
}

// inspect checks the target's own invariants.
func (x *Execution) inspect(changed *kernel.Instance) {
	id := changed.ID()
	if id.IsClient() || x.over || x.plan.Byzantine.Has(id) {
		return
	}
	if !changed.Settled() {
		x.inspected[id] = nil
		return
	}
	x.inspected[id] = changed.Node()
	var invariant Invariant
	defer func() {
		// The shrinker tries clusters that an invariant's author never saw, and must outlive a slip there.
		if value := recover(); value != nil {
			v := panicOf("the invariant "+invariant.Name, traceback.Recovered(value))
			v.Nodes, v.Steps = sim.SetOf(id), []int{x.sim.Steps()}
			x.fail(v)
		}
	}()
	for _, invariant = range x.target.Invariants {
		if err := invariant.Check(x.inspected); err != nil {
			x.fail(&checkers.Violation{
				Check: invariant.Name, Message: err.Error(), Nodes: sim.SetOf(changed.ID()), Steps: []int{x.sim.Steps()},
			})
		}
	}
}
