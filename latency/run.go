package latency

import (
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A run is a trial in progress.
type run struct {
	*Experiment
	watch
	rand   sim.Rand
	writes int
	trial  Trial
	err    error // the first that an action met
}

const firstGuess sim.ID = 1

// run makes a trial, on a guess of who will lead. Byzantine nodes must be named before a run starts, but naming
// them changes nothing until they misbehave, so a wrong guess shows the right one.
func (e *Experiment) run(seed uint64, guess sim.ID) (*run, error) {
	r := &run{Experiment: e, rand: sim.NewRand(seed, 'l'), trial: Trial{Seed: seed, Outcome: Unsteady}}
	s := *e.base
	s.Seed = seed
	s.Byzantine = faults.Name(e.succession(guess, e.setup.Byzantine)...)
	// Real nodes do not start in step, and those that count ticks would stay in step for ever.
	for id := range sim.FirstNodes(s.Nodes).All() {
		lateBy := r.rand.Between(time.Microsecond, e.timeout)
		s.Faults = append(s.Faults, faults.Fault{Do: plan.Pause.Name, Node: faults.Name(id), For: lateBy})
	}
	x, err := scenario.Drive(e.target, &s, r.probes())
	if err != nil {
		return nil, err
	}
	r.x = x
	r.among = sim.FirstNodes(s.Nodes)
	if r.settle() {
		if s.Byzantine != "" && r.leader != guess && guess == firstGuess {
			x.Abandon()
			return e.run(seed, r.leader)
		}
		r.failOver()
	}
	if r.err != nil && !x.Over() {
		x.Abandon()
		return nil, r.err
	}
	return r, nil
}

// succession returns so many nodes, from the leader on.
func (e *Experiment) succession(leader sim.ID, count int) []sim.ID {
	nodes := make([]sim.ID, count)
	for i := range nodes {
		nodes[i] = (leader-1+sim.ID(i))%sim.ID(e.setup.Nodes) + 1
	}
	return nodes
}

// settle brings the cluster to the moment of the fault: it has served a write, and kept its leader for a while since.
func (r *run) settle() bool {
	giveUp := max(r.setup.Limit, patience*r.timeout)
	if !r.advance(r.timeout + r.x.System().FormsIn) { // By then every node has started.
		return false
	}
	r.write()
	if !r.await(r.wasServed, giveUp) {
		return false
	}
	prepared := false // under the present leader
	for r.now() < giveUp && r.await(r.hasLeader, giveUp) {
		changes := r.changes
		if !r.advance(r.now() + r.drawQuietTime()) {
			return false
		}
		switch {
		case !r.hasLeader() || r.changes > changes:
			prepared = false
		case prepared || r.prepare == nil:
			return true
		default:
			prepared = true
			r.note(r.prepare(r.x, r.leader))
		}
	}
	return false
}

// drawQuietTime returns how long a leader must last before it is taken away. After one whole heartbeat interval no timer
// is left over from the write or the preparation, and the rest puts the fault at a uniform point of the next.
func (r *run) drawQuietTime() time.Duration {
	oneToTwo := func(interval time.Duration) time.Duration {
		return interval + r.rand.Between(0, interval-time.Microsecond)
	}
	if beat := r.x.System().Heartbeat; beat > 0 {
		return oneToTwo(beat)
	}
	// The target has not declared its interval. A second random time makes the point nearly uniform in any.
	return oneToTwo(r.timeout) + r.rand.Between(0, r.timeout)
}

// drawHalf names half of some nodes, rounded up.
func (r *run) drawHalf(nodes sim.NodeSet) (half faults.Who) {
	for rest := nodes; 2*rest.Len() > nodes.Len(); {
		id := rest.Pick(&r.rand)
		half = half.And(faults.Name(id))
		rest &^= sim.SetOf(id)
	}
	return half
}

// failOver takes the leader away, and times what follows.
func (r *run) failOver() {
	setup, changes := &r.setup, r.changes
	faulty := r.succession(r.leader, max(setup.Down, setup.Byzantine))
	survivors := r.among &^ sim.SetOf(faulty...)
	fault := faults.Fault{Do: string(setup.Fault), Node: faults.Name(faulty[:setup.Down]...), For: sim.Forever}
	if setup.Fault == Equivocate {
		fault.Do = plan.Lie.Name
		fault.How = r.target.Equivocation
		fault.To = r.drawHalf(survivors)
	}
	r.lookForSuccessor(survivors)
	r.inject(fault)
	r.trial.At = r.now()
	r.trial.Outcome = Unfinished
	// Some protocols suspect a leader only when a request waits.
	r.write()
	goal := r.heardLeader
	if setup.Until == Served {
		goal = r.wasServed
	}
	if r.await(goal, r.trial.At+setup.Limit) {
		r.trial.Outcome = Finished
	}
	r.trial.Took = r.now() - r.trial.At
	r.trial.Epochs = r.changes - changes
}

// await runs until a goal is met, and reports whether that was in time. A write that is abandoned is made anew.
func (r *run) await(goal func() bool, deadline time.Duration) bool {
	r.goal = goal
	defer func() { r.goal = nil }()
	for !goal() {
		if r.err != nil || r.x.Over() {
			return false
		}
		timeIsUp := r.x.Advance(deadline)
		if timeIsUp {
			return false
		}
		if !r.writing && !r.served && !goal() {
			r.write()
		}
	}
	return r.err == nil && r.now() <= deadline
}

func (r *run) write() {
	r.writes++
	service := r.target.Service(r.base.Workload.Service)
	op := service.Draw(&workload.Draw{Rand: &r.rand, Key: "x", Unique: strconv.Itoa(r.writes) + ";"})
	op.Client = sim.ClientID(1)
	r.writing, r.served = true, false
	r.note(r.x.Submit(op))
}

func (r *run) inject(f faults.Fault) {
	_, err := r.x.Inject(f)
	r.note(err)
}

func (r *run) note(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *run) now() time.Duration { return r.x.Now() }
