package latency

import (
	"cmp"
	"strconv"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// An Outcome is how a trial ended. All but Finished count as unfinished.
type Outcome string

// The outcomes.
const (
	Finished   Outcome = "finished"
	Unfinished Outcome = "unfinished" // it reached its limit, or used up its budget of events
	Unsteady   Outcome = "unsteady"   // the cluster never kept a leader and served a write, so none was taken away
	Failed     Outcome = "failed"     // it broke a check
)

// A Trial is one loss of a leader.
type Trial struct {
	Seed    uint64
	Outcome Outcome
	At      time.Duration // when the leader was taken away
	Took    time.Duration // from then to the trial's end, or to where it was given up
	Epochs  uint64        // terms or views that the survivors went through
	// Check and Message say what a failed trial broke.
	Check, Message string `json:",omitempty"`
}

// An Experiment makes the trials of one setup on one target.
type Experiment struct {
	target  *scenario.Target
	setup   Setup
	base    *scenario.Scenario
	timeout time.Duration
	stage   func(*scenario.Execution, sim.ID) error
}

// NewExperiment checks a setup against a target.
func NewExperiment(t *scenario.Target, s Setup) (*Experiment, error) {
	base := scenario.New(t)
	if err := cmp.Or(s.fillIn(base), s.spellOut(t)); err != nil {
		return nil, err
	}
	base.Nodes, base.Options, base.Workload.Clients = s.Nodes, s.Options, 1
	base.Network.Latency, base.Network.Loss, base.Disk.Sync = s.Network, s.Loss, s.Sync
	base.Workload.List = []workload.Op{} // Clients do only what a trial submits.
	e := &Experiment{target: t, base: base}
	if s.Preset != "" {
		preset, err := FindPreset(t, s.Preset)
		if err != nil {
			return nil, err
		}
		e.stage, base.Workload.Clients = preset.Stage, max(preset.Clients, 1)
	}
	system, err := t.Prepare(base)
	if err = cmp.Or(err, t.Validate(base), s.check(t)); err != nil {
		return nil, err
	}
	if system.Deadline == sim.Forever {
		system.Deadline = patience * system.Timeout
	}
	s.Limit = cmp.Or(s.Limit, min(system.Deadline, maxLimit))
	e.setup, e.timeout = s, system.Timeout
	return e, nil
}

// Trial makes the trial of a seed, in this process.
func (e *Experiment) Trial(seed uint64) (Trial, error) {
	r, err := e.run(seed, firstGuess)
	if err != nil {
		return Trial{}, err
	}
	if v := r.x.Abandon().Violation; v != nil {
		r.trial.Outcome, r.trial.Check, r.trial.Message = Failed, v.Check, v.Message
	}
	return r.trial, nil
}

// Scenario returns the scenario that replays the trial of a seed. Its calm phase begins where the trial ends.
func (e *Experiment) Scenario(seed uint64) (*scenario.Scenario, error) {
	r, err := e.run(seed, firstGuess)
	if err != nil {
		return nil, err
	}
	s := r.x.Scenario()
	s.Recorded = r.x.Finish().Record()
	return s, nil
}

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
	s.Seed, s.Byzantine = seed, faults.Name(e.succession(guess, e.setup.Byzantine)...)
	// Real nodes do not start in step, and those that count ticks would stay in step for ever.
	for id := range sim.FirstNodes(s.Nodes).All() {
		s.Faults = append(s.Faults, faults.Fault{Do: "pause", Node: faults.Name(id), For: r.rand.Between(time.Microsecond, e.timeout)})
	}
	x, err := scenario.Drive(e.target, &s, r.probes())
	if err != nil {
		return nil, err
	}
	r.x, r.among = x, sim.FirstNodes(s.Nodes)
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
	system := r.x.System()
	timeout, beat := system.Timeout, system.Heartbeat
	if beat <= 0 {
		beat = timeout
	}
	giveUp := max(r.setup.Limit, patience*timeout)
	if !r.advance(timeout) {
		return false
	}
	if r.write(); !r.await(r.wasServed, giveUp) {
		return false
	}
	for staged := r.stage == nil; r.now() < giveUp && r.await(r.hasLeader, giveUp); {
		// After one whole heartbeat interval, no timer is left over from the write or from the stage.
		// The random time-out blurs the phase of heartbeats that the target has not declared.
		changes, wait := r.changes, beat+r.rand.Between(0, beat-time.Microsecond)
		if system.Heartbeat <= 0 {
			wait += r.rand.Between(0, timeout)
		}
		switch {
		case !r.advance(r.now() + wait):
			return false
		case !r.hasLeader() || r.changes > changes:
			staged = r.stage == nil
		case staged:
			return true
		default:
			staged = true
			r.note(r.stage(r.x, r.leader))
		}
	}
	return false
}

func (r *run) failOver() {
	setup, changes := &r.setup, r.changes
	faulty := r.succession(r.leader, max(setup.Down, setup.Byzantine))
	survivors := r.among &^ sim.SetOf(faulty...)
	fault := faults.Fault{Do: string(setup.Fault), Node: faults.Name(faulty[:setup.Down]...), For: sim.Forever}
	if setup.Fault == Equivocate {
		fault.Do, fault.How = "lie", r.target.Equivocation
		for deceived := survivors; 2*deceived.Len() > survivors.Len(); {
			id := deceived.Pick(&r.rand)
			fault.To, deceived = fault.To.And(faults.Name(id)), deceived&^sim.SetOf(id)
		}
	}
	r.lookForSuccessor(survivors)
	r.inject(fault)
	r.trial.At, r.trial.Outcome = r.now(), Unfinished
	// Some protocols suspect a leader only when a request waits.
	r.write()
	goal := r.heardLeader
	if setup.Until == Served {
		goal = r.wasServed
	}
	if r.await(goal, r.trial.At+setup.Limit) {
		r.trial.Outcome = Finished
	}
	r.trial.Took, r.trial.Epochs = r.now()-r.trial.At, r.changes-changes
}

// await runs until a goal is met, and reports whether that was in time. A write that is abandoned is made anew.
func (r *run) await(goal func() bool, deadline time.Duration) bool {
	r.goal = goal
	defer func() { r.goal = nil }()
	for !goal() {
		if r.err != nil || r.x.Over() || r.x.Advance(deadline) {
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
	op := r.target.Service(r.base.Workload.Service).Draw(&workload.Draw{Rand: &r.rand, Key: "x", Unique: strconv.Itoa(r.writes) + ";"})
	op.Client, r.writing, r.served = sim.ClientID(1), true, false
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
