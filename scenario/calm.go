package scenario

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/sim"
)

// The calm phase. Liveness is judged only inside the fault model: while the nodes that are honest, live and
// connected hold a quorum of every configuration in force, on a network that is fast for the time-outs.
type calm struct {
	begun   bool
	judged  bool
	quiet   time.Duration // when no link or disk is held up any more by a fault that has ended
	sound   sim.NodeSet   // honest, live and connected to each other
	current sim.NodeSet   // those of them that must catch up

	oldest   int           // no operation before this place in the history is waiting
	served   bool          // the clients are done
	servedAt time.Duration // and since then the nodes are to reach goal
	goal     uint64

	watched   bool          // the run goes on until a leader has stayed in office for a while
	leaders   int           // that have begun since the clients were served
	stirredAt time.Duration // when one last began or ended
}

// At equal times the calm phase begins after faults and before operations, and is judged after both.
const (
	calmRank  = 1 << 18
	judgeRank = sim.MaxRank
)

// unjudgedWait is how many time-outs a run goes on for when its clients have no claim to be served.
const unjudgedWait = 8

// Leadership is stable once it has not changed for stableAfter time-outs. Stray messages may
// depose a leader or two on the way there, but not maxLeaders.
const (
	stableAfter = 4
	maxLeaders  = 16
)

func (x *Execution) calmAt(at time.Duration) {
	x.plan.CalmAt = at
	x.sim.At(at, calmRank, x.beginCalm)
}

func (x *Execution) beginCalm() {
	if x.sim.Tracing() {
		x.sim.Record(nil, sim.Event{Kind: sim.CalmEvent})
	}
	damage, c, system := x.plan.Calm(), &x.calm, &x.system
	c.begun, x.budget.calmed = true, x.sim.Steps()
	c.sound = sim.FirstNodes(x.plan.Nodes) &^ x.plan.Byzantine &^ damage.Lost
	if system.CatchUp {
		c.current = c.sound &^ damage.Touched
	}
	roundTrip := 2 * (x.scenario.Network.MaxLatency() + x.scenario.Disk.Sync.Max)
	c.judged = system.Deadline != sim.Forever && roundTrip <= system.Timeout &&
		x.plan.Byzantine.Len() <= system.Byzantine && !damage.Beyond && (system.CutLinks || !damage.Links) &&
		x.progress.Quorate(c.sound, system.Quorum)
	c.watched = system.Stable && damage.Links && !damage.Fitful
	c.quiet = max(x.sim.Now(), x.network.Settles())
	for id := range c.sound.All() {
		c.quiet = max(c.quiet, x.sim.Envs()[id-1].DiskBusyUntil())
	}
	x.workload.Calm()
	x.judge()
}

func (x *Execution) observeCalm(o *sim.Observation) {
	if o.Kind == sim.Reconfigures && !x.progress.Quorate(x.calm.sound, x.system.Quorum) {
		x.calm.judged = false
	}
	c := &x.calm
	if !c.served {
		return
	}
	if o.Kind == sim.Leads || o.Kind == sim.StopsLeading {
		c.stirredAt = x.sim.Now()
	}
	if o.Kind == sim.Leads && c.watched && c.judged {
		if c.leaders++; c.leaders == maxLeaders {
			x.fail(x.unstable())
		}
	}
	x.endIfSettled()
}

// endIfSettled ends the run once the clients are done and the nodes have caught up.
func (x *Execution) endIfSettled() {
	c := &x.calm
	if !c.served {
		if !x.workload.Done() {
			return
		}
		c.served, c.servedAt, c.goal = true, x.sim.Now(), x.progress.Highest()
	}
	if !c.judged {
		x.end()
	} else if x.progress.Behind(c.current, c.goal) == 0 && (!c.watched || x.sim.Now()-max(c.servedAt, c.stirredAt) >= stableAfter*x.system.Timeout) {
		x.sim.Reach(ReachedLivenessCheck)
		x.end()
	}
}

// judge looks for whoever is overdue, once in every time-out.
func (x *Execution) judge() {
	if x.endIfSettled(); x.over {
		return
	}
	c, history, now := &x.calm, x.History(), x.sim.Now()
	for c.oldest < len(history) && !history[c.oldest].Waiting() {
		c.oldest++
	}
	since := max(c.quiet, c.servedAt)
	switch {
	case c.served && now-since > x.system.Deadline && x.progress.Behind(c.current, c.goal) != 0:
		x.fail(x.laggards(now - since))
	case c.oldest == len(history):
	case !c.judged:
		if now-max(since, history[c.oldest].Wanted) > unjudgedWait*x.system.Timeout {
			x.end()
		}
	default:
		// The built-in client may have to time out on every node before it finds one that works.
		search := 2 * time.Duration(x.plan.Nodes) * x.clients.Timeout
		if waited := now - max(since, history[c.oldest].Wanted); waited > x.system.Deadline+search {
			x.fail(x.starved(waited))
		}
	}
	x.sim.At(now+x.system.Timeout, judgeRank, x.judge)
}

func (x *Execution) starved(waited time.Duration) *checkers.Violation {
	call := x.History()[x.calm.oldest]
	return &checkers.Violation{
		Check: checkers.Liveness, Nodes: x.calm.sound, Operations: []int{x.calm.oldest},
		Message: fmt.Sprintf("%s still waits for %s after %s of calm, with %s up and connected",
			call.Client, call.Op, sim.FormatDuration(waited.Round(time.Millisecond)), x.calm.sound),
	}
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
	behind, goal := x.progress.Behind(x.calm.current, x.calm.goal), x.calm.goal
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
