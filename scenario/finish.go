package scenario

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/traceback"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/sim"
)

// Finish runs to the end, checks the history and returns the result. Calling it again returns the same.
func (x *Execution) Finish() *Result {
	if x.result == nil && x.plan.Stage.CalmAt == sim.Forever {
		x.closeByHand()
	}
	for !x.over {
		x.Advance(sim.Forever)
	}
	return x.Abandon()
}

// Abandon ends the run where it is, and returns the result of what has happened so far.
// Unless that is a failure, or the run had come to its end, the verdict is unknown.
func (x *Execution) Abandon() *Result {
	if x.result != nil {
		return x.result
	}
	if !x.over {
		x.over, x.unknown = true, "the run was abandoned at "+sim.FormatDuration(x.sim.Now())
	}
	if x.violation == nil {
		x.checkHistory()
	}
	r := &Result{
		Violation: x.violation, Completed: x.completed, Idle: x.plan.Conclude(), Unjudged: x.unjudged(),
		Fingerprint: Fingerprint(x.sim.Fingerprint()), Events: x.sim.Steps(), Messages: x.sim.Delivered(),
		Simulated: x.sim.Now(), Calm: x.plan.Stage.CalmAt, Timeout: x.model.Timeout,
		History: x.History(),
	}
	kept := hidden.In(&r.evidence)
	kept.Firings, kept.Incidents = x.plan.Firings(), x.network.Incidents()
	if x.roster.Former() != 0 {
		x.sim.Reach(ReachedLeaderChange)
	}
	x.giveVerdict(r)
	if r.Unjudged == "" {
		x.sim.Reach(ReachedLivenessCheck)
	}
	if slices.ContainsFunc(x.plan.Reached(), func(k *faults.Kind) bool { return k.Byzantine }) {
		x.sim.Reach(ReachedByzantine)
	}
	r.Reached = x.sim.Reached()
	x.sim.Close()
	x.sim, x.result = nil, r
	return r
}

func (x *Execution) giveVerdict(r *Result) {
	listed := x.scenario.Workload.List
	asked := listed == nil || len(listed) > 0
	switch {
	case x.violation != nil:
		r.Verdict = Fail
	case x.unknown != "":
		r.Verdict, r.Reason = Unknown, x.unknown
	case asked && x.completed == 0:
		r.Verdict, r.Reason = Unknown, noOperation
	default:
		r.Verdict = Pass
	}
}

func (x *Execution) checkHistory() {
	service := x.target.Service(x.clients.Service)
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		culprit := "the check " + service.Check.Name
		if service.Model != nil {
			culprit = "the model"
		}
		x.violation = panicOf(culprit+" of the service "+service.Name, traceback.Recovered(value))
	}()
	violation, unknown := clients.Judge(service, x.History())
	x.violation = violation
	if unknown != "" {
		x.unknown = unknown
	}
}
