package scenario

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// A budget counts steps, so that a verdict is the same on every machine. It remembers the steps at which
// the run last got somewhere, to tell a storm from a run that is merely long or crowded.
type budget struct {
	moved, served, calmed int
	movedAt               time.Duration
	audited               int // the step of the last audit; one event can take many steps, and leap past the next
}

const (
	baseBudget = 60_000
	auditEvery = 1024 // steps
	// mostPerTimeout is the most heartbeats, retries or flaps in one time-out that a budget provides for.
	mostPerTimeout = 1000
)

func (x *Execution) nextAudit() int {
	next := (x.budget.audited/auditEvery + 1) * auditEvery
	if x.scenario.Budget > 0 {
		return min(next, x.scenario.Budget)
	}
	return next
}

// inTimeout returns how many periods of some length there are in a time-out, or 1 if there is no such period.
func (x *Execution) inTimeout(period time.Duration) int {
	if period <= 0 {
		return 1
	}
	return int(min(max(x.model.Timeout/period, 1), mostPerTimeout))
}

// requests returns how many operations can be in progress at once.
func (x *Execution) requests() int { return x.plan.Clients * max(x.clients.Outstanding, 1) }

// usualSteps returns well over the steps of one time-out in which nodes send heartbeats and clients try again.
func (x *Execution) usualSteps() int {
	nodes := x.plan.Nodes
	beats, retries := max(x.inTimeout(x.model.Heartbeat), 10), max(x.inTimeout(x.clients.Timeout), 10)
	steps := 4*nodes*(nodes*beats+x.requests()*retries) + 200*nodes
	if x.target.Processes { // Each may have a timer that ticks every millisecond, and a message may come in many pieces.
		return 10*steps + (nodes+x.plan.Clients)*int(x.model.Timeout/time.Millisecond)
	}
	return steps
}

// allowance returns the steps that a run may have taken by now.
func (x *Execution) allowance() int {
	if x.scenario.Budget > 0 {
		return x.scenario.Budget
	}
	nodes, timeouts := x.plan.Nodes, int(x.sim.Now()/x.model.Timeout)
	return baseBudget + (timeouts+3)*x.usualSteps() + len(x.History())*(10*nodes*nodes+50)
}

// stormSteps returns more steps than a sound cluster takes in one time-out, even if with every heartbeat
// each node tells each other node again of every request in progress.
func (x *Execution) stormSteps() int {
	nodes := x.plan.Nodes
	return baseBudget/2 + x.usualSteps() + 4*nodes*nodes*x.requests()*x.inTimeout(x.model.Heartbeat)
}

func (x *Execution) checkBudget() {
	b, steps, now := &x.budget, x.sim.Steps(), x.sim.Now()
	if x.over || steps < x.nextAudit() {
		return
	}
	b.audited = steps
	if now-b.movedAt >= x.model.Timeout {
		b.moved, b.movedAt = steps, now
	}
	total := x.allowance()
	if steps < total {
		return
	}
	spent := "the run used up its budget of " + text.Count(total, "event")
	stalled, starved := steps-max(b.moved, b.served), steps-max(b.calmed, b.served)
	switch haste := x.haste(); {
	case haste != "":
		x.giveUp(spent + ", as " + haste)
	case stalled > x.stormSteps():
		x.storm(stalled, "within one time-out")
	case x.calm.judged() && !x.calm.served && starved > x.stormSteps():
		x.storm(starved, "in the calm phase")
	default:
		x.giveUp(spent + "; raise budget in the scenario")
	}
}

func (x *Execution) giveUp(why string) {
	x.unknown = why
	x.end()
}

func (x *Execution) storm(steps int, when string) {
	x.fail(&checkers.Violation{Check: checkers.Storm, Steps: []int{x.sim.Steps()}, Message: fmt.Sprintf(
		"a message storm: at %s, %s events have passed %s, and no client was served",
		sim.FormatDuration(x.sim.Now()), text.Number(steps), when)})
}

// haste says how the scenario can make a storm by itself, if it can, for which the nodes are not to blame.
func (x *Execution) haste() string {
	if x.network.Multiplies() {
		return "faults that overlap make several copies of each message"
	}
	if cause := x.fastest(); cause != "" {
		return cause + " makes them far faster than the target's time-out of " + sim.FormatDuration(x.model.Timeout)
	}
	return ""
}

// fastest names what has a period that is too short for a budget to provide for, if anything has.
func (x *Execution) fastest() string {
	brief := x.model.Timeout / mostPerTimeout
	if x.clients.Timeout < brief {
		return "the clients' timeout"
	}
	if beat := x.model.Heartbeat; beat > 0 && beat < brief {
		return "a heartbeat of " + sim.FormatDuration(beat)
	}
	for i, f := range x.scenario.Faults {
		if f.Every > 0 && f.Every < brief || f.Times > mostPerTimeout && f.For > 0 && f.For < brief {
			return fmt.Sprintf("fault %d (%s)", i+1, f.Do)
		}
	}
	return ""
}

// flooded ends a run that has filled the kernel's queue. That is a storm only if a sound run could not have done it:
// by its size, or by clients that send faster than the nodes can take.
func (x *Execution) flooded(what string) {
	if x.stormSteps() > kernel.MaxPending/floodTimeouts || x.requestsSent() > kernel.MaxPending/2 || x.haste() != "" {
		x.giveUp("the run is too crowded for the simulator: " + what)
		return
	}
	x.fail(&checkers.Violation{Check: checkers.Storm, Message: "a message storm: " + what, Steps: []int{x.sim.Steps()}})
}

// floodTimeouts is how many time-outs' messages may be under way at once, when faults delay them.
const floodTimeouts = 16
