package scenario

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/sim"
)

// A budget counts steps, so that a verdict is the same on every machine. It remembers the steps at which
// the run last got somewhere, to tell a storm from a run that is merely long.
type budget struct {
	moved, served, calmed int
	movedAt               time.Duration
	audited               int // the step of the last audit; one event can take many steps, and leap past the next
}

const (
	baseBudget = 60_000
	auditEvery = 1024 // steps
)

func (x *Execution) nextAudit() int {
	next := (x.budget.audited/auditEvery + 1) * auditEvery
	if x.scenario.Budget > 0 {
		return min(next, x.scenario.Budget)
	}
	return next
}

// allowance returns the steps that a run may have taken by now, and the part of them that it has from the start.
func (x *Execution) allowance() (total, base int) {
	nodes, clients := x.plan.Nodes, x.plan.Clients
	links := nodes * (nodes + clients*max(x.clients.Outstanding, 1))
	base = baseBudget + 100*links
	if x.scenario.Budget > 0 {
		return x.scenario.Budget, base
	}
	timeouts := int(x.sim.Now() / x.model.Timeout)
	return base + timeouts*(40*links+200*nodes) + len(x.History())*(10*nodes*nodes+50), base
}

func (x *Execution) checkBudget() {
	b, steps := &x.budget, x.sim.Steps()
	if x.over || steps < x.nextAudit() {
		return
	}
	b.audited = steps
	if x.sim.Now()-b.movedAt >= x.model.Timeout {
		b.moved, b.movedAt = steps, x.sim.Now()
	}
	total, base := x.allowance()
	if steps < total {
		return
	}
	storm := func(since int, what string) {
		x.fail(&checkers.Violation{Check: checkers.Storm, Steps: []int{steps}, Message: fmt.Sprintf(
			"a message storm: at %s, %s events have passed %s", sim.FormatDuration(x.sim.Now()), text.Number(steps-since), what)})
	}
	stalled, starved := max(b.moved, b.served), max(b.calmed, b.served)
	switch haste := x.haste(); {
	case haste != "":
		x.unknown = fmt.Sprintf("the run used up its budget of %s events, as %s makes them far faster than the target's time-out of %s",
			text.Number(total), haste, sim.FormatDuration(x.model.Timeout))
		x.end()
	case steps-stalled > base/2:
		storm(stalled, "within one time-out, and no client was served")
	case x.calm.judged() && !x.calm.served && steps-starved > base/2:
		storm(starved, "in the calm phase, and no client was served")
	default:
		x.unknown = fmt.Sprintf("the run used up its budget of %s events; raise budget in the scenario", text.Number(total))
		x.end()
	}
}

// haste names a part of the scenario that can make a storm by itself, for which the nodes are not to blame.
func (x *Execution) haste() string {
	const most = 1000 // events in one time-out
	brief := x.model.Timeout / most
	if x.clients.Timeout < brief {
		return "the clients' timeout"
	}
	for i, f := range x.scenario.Faults {
		if f.Every > 0 && f.Every < brief || f.Times > most && f.For > 0 && f.For < brief {
			return fmt.Sprintf("fault %d (%s)", i+1, f.Do)
		}
	}
	return ""
}
