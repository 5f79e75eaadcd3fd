package simtest

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A Cluster is a run that a test drives step by step. Time passes only in its methods.
// Every check is on all the while, and the method in which a promise breaks fails the test with the story.
//
// Each action is added to a scenario, so the run can be saved, replayed and shrunk like any other.
type Cluster struct {
	t       TB
	target  *scenario.Target
	x       *scenario.Execution
	trail   *trail
	inForce []Fault
	result  *scenario.Result
}

// NewCluster starts the nodes of a scenario, or of [scenario.New] if that is nil. Its listed faults and
// operations happen as they would in any run, and nothing is drawn. The cluster is finished when the test ends.
func NewCluster(t TB, target *scenario.Target, s *scenario.Scenario) *Cluster {
	t.Helper()
	if s == nil {
		s = scenario.New(target)
	}
	must(t, target.Validate(s))
	s = s.Clone()
	s.Calm = 0 // It begins when the cluster is finished.
	if s.Workload.List == nil {
		s.Workload.List = []workload.Op{}
	}
	c := &Cluster{t: t, target: target}
	x, err := scenario.Drive(target, s, scenario.Probes{BreakAt: flags.breakAt})
	must(t, err)
	c.x = x
	c.trail = openTrail(t, scenarioTrail)
	t.Cleanup(c.cleanUp)
	c.RunFor(0)
	return c
}

func (c *Cluster) cleanUp() {
	c.t.Helper()
	if c.result != nil {
		return
	}
	if !c.t.Failed() {
		c.Finish()
		return
	}
	c.result = c.x.Abandon()
	c.trail.close()
	must(c.t, printTrace(c.target, c.x.Scenario()))
}

// Finish heals what is still broken, runs the calm phase, and checks progress and the history.
// Call it to get the result; otherwise it is called when the test ends.
func (c *Cluster) Finish() *scenario.Result {
	c.t.Helper()
	if c.result == nil {
		s := c.x.Scenario()
		c.result = c.x.Finish()
		c.result = audit.Run(c.target, s, c.result)
		c.trail.close()
		must(c.t, printTrace(c.target, s))
		demandPass(c.t, c.target, s, c.result)
		c.demandProgress(s)
	}
	return c.result
}

// demandProgress shows that the healed cluster still serves, since a script rarely leaves an operation for the
// calm phase. It makes the run once more with a write and a read there, which are thus no part of the result.
func (c *Cluster) demandProgress(script *scenario.Scenario) {
	c.t.Helper()
	if c.result.Unjudged == "" {
		return
	}
	s := script.Clone()
	r := sim.NewRand(s.Seed, 'c')
	for _, read := range []bool{false, true} {
		op := c.target.Service(s.Workload.Service).Draw(&workload.Draw{Rand: &r, ReadOnly: read, Key: "x", Unique: "closing;"})
		op.Client, op.At = sim.ClientID(1), s.Calm
		s.Workload.List = append(s.Workload.List, op)
	}
	tr := openTrail(c.t, scenarioTrail)
	tr.holdScenario(c.target, s)
	closed, err := scenario.Run(c.target, s, scenario.Probes{})
	tr.close()
	must(c.t, err)
	if closed.Verdict == scenario.Fail {
		demandPass(c.t, c.target, s, closed)
	}
	if closed.Unjudged == "" {
		c.t.Logf("liveness was judged in a second run, with a write and a read after the script")
	}
}

// Scenario returns all that has been done. Once the cluster is finished, running it gives the same run again.
func (c *Cluster) Scenario() *scenario.Scenario { return c.x.Scenario().Clone() }

// demandRunning ends the test if the run is over: with its story, if it has failed.
func (c *Cluster) demandRunning() {
	c.t.Helper()
	if c.x.Over() {
		c.Finish()
		c.t.Fatalf("the cluster is finished")
	}
}

// Now returns the virtual time.
func (c *Cluster) Now() time.Duration {
	c.t.Helper()
	c.demandRunning()
	return c.x.Now()
}

// Timeout returns the target's time scale.
func (c *Cluster) Timeout() time.Duration { return c.x.System().Timeout }

// RunFor lets some time pass.
func (c *Cluster) RunFor(d time.Duration) {
	c.t.Helper()
	c.x.Advance(c.prepare(d))
	c.demandRunning()
}

// RunUntil lets time pass until a condition holds, and reports whether it did within a limit.
// It asks a hundred times in each time-out.
func (c *Cluster) RunUntil(limit time.Duration, condition func() bool) bool {
	c.t.Helper()
	const asksPerTimeout = 100
	end := c.prepare(limit)
	stride := max((c.Timeout() / asksPerTimeout).Truncate(time.Microsecond), time.Microsecond)
	for !condition() {
		now := c.x.Now()
		if now == end {
			return false
		}
		c.x.Advance(min(now+stride, end))
		c.demandRunning()
	}
	return true
}

// prepare returns the time after a while, and leaves the scenario up to then behind in case the process dies.
func (c *Cluster) prepare(d time.Duration) time.Duration {
	c.t.Helper()
	now := c.Now()
	if d < 0 || d > sim.MaxTime-now {
		c.t.Fatalf("a cluster cannot run for %s", d)
	}
	held := *c.x.Scenario()
	held.Calm = now + d + time.Microsecond
	c.trail.holdScenario(c.target, &held)
	return now + d
}

// patience is how long the cluster is given for something that a sound one does.
func (c *Cluster) patience() time.Duration {
	if deadline := c.x.System().Deadline; deadline != sim.Forever {
		return deadline
	}
	const timeouts = 100 // as for a target that states no deadline
	return timeouts * c.Timeout()
}

// Leader returns the live node that leads the highest epoch, or zero if none leads.
// A leader that is cut off counts until it learns that it is deposed, or another takes over.
func (c *Cluster) Leader() sim.ID { return c.x.Leader() }

// WaitForLeader runs until there is a leader, other than the given nodes, and returns it.
// It fails the test if there is none by the target's deadline.
func (c *Cluster) WaitForLeader(not ...sim.ID) sim.ID {
	c.t.Helper()
	if !c.RunUntil(c.patience(), func() bool { return c.Leader() != 0 && !slices.Contains(not, c.Leader()) }) {
		c.t.Fatalf("no new leader in %s; a node tells that it leads with Env.Leads", sim.FormatDuration(c.patience()))
	}
	return c.Leader()
}

// Nodes returns the IDs of all nodes, spares included.
func (c *Cluster) Nodes() []sim.ID {
	s := c.x.Scenario()
	return slices.Collect(sim.FirstNodes(s.Nodes + s.Spares).All())
}

// Node returns a node as the target started it, to look at and not to change. It is nil while the node is down,
// and while it waits for a sync, when its memory is ahead of what it has done.
func (c *Cluster) Node(id sim.ID) sim.Node {
	c.t.Helper()
	c.demandRunning()
	envs := inspect.Kernel(c.x).Envs()
	i := slices.IndexFunc(envs, func(e *sim.Env) bool { return e.ID() == id })
	if i < 0 {
		c.t.Fatalf("the cluster has no %s", id)
	}
	if !envs[i].Settled() {
		return nil
	}
	return envs[i].Node()
}
