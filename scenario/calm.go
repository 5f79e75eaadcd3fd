package scenario

import (
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// The calm phase. Liveness is judged only inside the [Model]: while the nodes that are honest, live and
// connected hold a quorum of every configuration in force, on a network that is fast for the time-outs.
type calm struct {
	begun    bool
	excuse   string        // why no progress is due; empty if it is
	needless bool          // every operation had ended before it began
	quiet    time.Duration // when no link or disk is held up any more by a fault that has ended
	sound    sim.NodeSet   // honest, live and connected to each other
	current  sim.NodeSet   // those of them that must catch up

	answeredAt time.Duration // when a client was last answered
	wait       wait
	served     bool          // the clients are done
	servedAt   time.Duration // and since then the nodes are to reach goal
	goal       uint64

	watched   bool          // the run goes on until a leader has stayed in office for a while
	leaders   int           // that have begun since the clients were served
	stirredAt time.Duration // when one last began or ended
}

func (c *calm) judged() bool { return c.begun && c.excuse == "" }

// Leadership is stable once it has not changed for stableAfter time-outs. Stray messages may
// depose a leader or two on the way there, but not maxLeaders.
const (
	stableAfter = 4
	maxLeaders  = 16
)

func (x *Execution) calmAt(at time.Duration) {
	x.plan.Stage.CalmAt = at
	x.sim.At(at, kernel.CalmRank, x.beginCalm)
}

func (x *Execution) beginCalm() {
	if x.sim.Tracing() {
		x.sim.Record(nil, trace.Event{Kind: trace.CalmEvent})
	}
	x.plan.Calm()
	c := &x.calm
	c.begun, x.budget.calmed = true, x.sim.Steps()
	c.excuse = x.excuse()
	x.assessDamage()
	c.quiet = max(x.sim.Now(), x.network.Settles())
	for id := range c.sound.All() {
		c.quiet = max(c.quiet, x.sim.Instances()[id-1].DiskBusyUntil())
	}
	x.workload.Calm()
	c.needless = x.workload.Done()
	x.judge()
}

// excuse says why the target owes no progress in the calm phase however the faults end, or nothing if it may.
func (x *Execution) excuse() string {
	if breaches := x.model.breaches(x.plan.Changed); len(breaches) > 0 {
		return breaches[0].Text
	}
	if x.model.Deadline == sim.Forever {
		return "with these options the target promises no progress"
	}
	return ""
}

// assessDamage lowers the demands by what the faults that never end have done. It is repeated in each time-out,
// since such a fault counts only from when it first changes something.
func (x *Execution) assessDamage() {
	c, damage := &x.calm, x.plan.Damage(x.model.slack())
	c.sound = x.honest() &^ damage.Lost
	if x.model.CatchUp {
		c.current = c.sound &^ damage.Touched
	}
	c.watched = x.model.Stable && damage.Links && !damage.Fitful
	if c.excuse == "" {
		c.excuse = x.model.damageBreach(damage, c.sound, x.isQuorate())
	}
	if c.excuse == "" && x.model.FormsWithAll && x.completed == 0 && damage.Lost != 0 {
		c.excuse = "a node is lost for good before the cluster has formed"
	}
	if c.excuse == "" && x.model.Excuse != nil {
		c.excuse = x.model.Excuse(c.sound)
	}
}

func (x *Execution) honest() sim.NodeSet { return sim.FirstNodes(x.plan.Nodes) &^ x.plan.Byzantine }

func (x *Execution) isQuorate() bool {
	return x.roster.Quorate(x.honest(), x.calm.sound, x.model.Quorum)
}

// behind returns the nodes that must catch up and have not: of the members, as the latest honest leader has them.
func (x *Execution) behind() sim.NodeSet {
	members := x.roster.Members(x.roster.LatestAmong(x.honest()))
	return x.progress.Behind(x.calm.current&(members.Voters|members.Learners), x.calm.goal)
}

// unjudged says why the run that has ended tells nothing about liveness, or nothing if it does.
func (x *Execution) unjudged() string {
	c := &x.calm
	switch {
	case !c.begun:
		return "the run ended before the calm phase"
	case c.excuse != "":
		return c.excuse
	case c.needless:
		return "no operation was left for the calm phase"
	case !c.served && (x.violation == nil || x.violation.Check != checkers.Liveness):
		return "the run ended before the clients' deadline"
	}
	return ""
}

func (x *Execution) observeCalm(o *trace.Observation) {
	c := &x.calm
	if o.Kind == trace.Reconfigures && c.judged() && !x.isQuorate() {
		c.excuse = noQuorum(c.sound)
	}
	if !c.served {
		return
	}
	if o.Kind == trace.Leads || o.Kind == trace.StopsLeading {
		c.stirredAt = x.sim.Now()
	}
	if o.Kind == trace.Leads && c.watched && c.judged() {
		c.leaders++
		if c.leaders == maxLeaders {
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
	stable := !c.watched || x.sim.Now()-max(c.servedAt, c.stirredAt) >= stableAfter*x.model.Timeout
	if !c.judged() || stable && x.behind() == 0 {
		x.end()
	}
}
