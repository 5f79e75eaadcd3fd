package scenario

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
)

// Telling slow from stuck. A wait counts from when any client was last answered. No operations are drawn in the
// calm phase, so the answers come to an end, and a client that is starved is then left waiting alone.
//
// A cluster can also work for long without answering anyone: on requests that were given up or sent twice, or on
// a follower that lacks the whole log. So it is given a time-out for each request that was sent before the wait
// began, if that is more than its deadline.

// A wait is a stretch of the calm phase in which no client is answered.
type wait struct {
	since   time.Duration
	allowed time.Duration
}

// isOverdue reports whether the wait that began at a time has gone on for too long, given some more time.
func (x *Execution) isOverdue(since, more time.Duration) bool {
	w := &x.calm.wait
	if w.allowed == 0 || w.since != since {
		backlog := min(time.Duration(x.requestsSent()), 100*sim.MaxTime/x.model.Timeout)
		*w = wait{since: since, allowed: max(x.model.Deadline, backlog*x.model.Timeout)}
	}
	return x.sim.Now()-since-more > w.allowed
}

// requestsSent returns how many messages the clients have sent, retries included.
// The messages of programs are segments of TCP, many to a request, and a program is given each write only once.
func (x *Execution) requestsSent() int {
	if x.target.Processes {
		return len(x.History())
	}
	envs := x.sim.Envs()
	nodes := len(envs) - x.plan.Clients
	return x.network.Traffic(envs[nodes:], envs[:nodes])
}

// judge looks for whoever is overdue, once in every time-out.
func (x *Execution) judge() {
	x.assessDamage()
	x.endIfSettled()
	if x.over {
		return
	}
	if x.calm.served {
		x.judgeNodes()
	} else {
		x.judgeClients()
	}
	x.sim.At(x.sim.Now()+x.model.Timeout, kernel.JudgeRank, x.judge)
}

// unjudgedWait is how many time-outs a run goes on for when its clients have no claim to be served.
const unjudgedWait = 8

func (x *Execution) judgeClients() {
	c := &x.calm
	longest, anyone := x.workload.LongestWait()
	if !anyone {
		return
	}
	wanted := max(c.quiet, longest.Since)
	since := max(wanted, c.answeredAt)
	switch {
	case !c.judged() && x.sim.Now()-since > unjudgedWait*x.model.Timeout:
		x.end()
	case c.judged() && x.isOverdue(since, x.workload.SearchTime()):
		x.fail(x.starved(longest, x.sim.Now()-wanted))
	}
}

func (x *Execution) judgeNodes() {
	c := &x.calm
	since := max(c.quiet, c.servedAt)
	if x.behind() != 0 && x.isOverdue(since, 0) {
		x.fail(x.laggards(x.sim.Now() - since))
	}
}

func (x *Execution) starved(w clients.Wait, waited time.Duration) *checkers.Violation {
	call := x.History()[w.Place]
	message := fmt.Sprintf("%s still waits for %s after %s of calm, with %s up and connected",
		call.Client, call.Op, sim.FormatDuration(waited.Round(time.Millisecond)), x.calm.sound)
	if w.Calls > 1 {
		message += wire.WithReason(fmt.Sprintf("; it has tried %d times", w.Calls), w.Reason)
	}
	if x.target.Processes && x.completed == 0 && len(x.scenario.Faults) == 0 {
		message += "; no client was ever served, though there is no fault, so check the setup"
	}
	return &checkers.Violation{Check: checkers.Liveness, Message: message, Nodes: x.calm.sound, Operations: []int{w.Place}}
}

func (x *Execution) unstable() *checkers.Violation {
	c, words := &x.calm, x.target.Words.OrDefault()
	return &checkers.Violation{
		Check: checkers.Stability, Nodes: sim.FirstNodes(x.plan.Nodes), Steps: []int{x.sim.Steps()},
		Message: fmt.Sprintf("no %s stays in office: there have been %d in %s of calm, with %s up and connected",
			words.Leader, c.leaders, sim.FormatDuration((x.sim.Now() - c.servedAt).Round(time.Millisecond)), c.sound),
	}
}

func (x *Execution) laggards(waited time.Duration) *checkers.Violation {
	behind, goal := x.behind(), x.calm.goal
	var first sim.ID
	for first = range behind.All() {
		break
	}
	return &checkers.Violation{
		Check: checkers.CatchUp, Nodes: behind, Index: &goal,
		Message: fmt.Sprintf("%s is still at %s %d of %d after %s of calm", first, x.target.Words.OrDefault().Index,
			x.progress.Position(first), goal, sim.FormatDuration(waited.Round(time.Millisecond))),
	}
}
