package latency

import (
	"cmp"
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// An Experiment makes the trials of one setup on one target, seed by seed.
// Use it to get the scenario of a trial that needs looking into, such as [Series.Slowest].
type Experiment struct {
	target  *scenario.Target
	setup   Setup
	base    *scenario.Scenario
	timeout time.Duration
	prepare func(*scenario.Execution, sim.ID) error // the preset's Stage, if it has one
}

// NewExperiment checks a setup against a target.
func NewExperiment(t *scenario.Target, s Setup) (*Experiment, error) {
	base := scenario.New(t)
	if err := s.fillIn(base); err != nil {
		return nil, err
	}
	if err := s.spellOut(t); err != nil {
		return nil, err
	}
	base.Nodes = s.Nodes
	base.Options = s.Options
	base.Network.Latency = s.Network
	base.Network.Loss = s.Loss
	base.Disk.Sync = s.Sync
	base.Workload.Clients = 1
	base.Workload.List = []workload.Op{} // Clients do only what a trial submits.
	e := &Experiment{target: t, base: base}
	if s.Preset != "" {
		preset, err := FindPreset(t, s.Preset)
		if err != nil {
			return nil, err
		}
		e.prepare = preset.Stage
		base.Workload.Clients = max(preset.Clients, 1)
	}
	system, err := t.Prepare(base)
	if err != nil {
		return nil, err
	}
	if err := t.Validate(base); err != nil {
		return nil, err
	}
	if err := s.check(t); err != nil {
		return nil, err
	}
	if system.Deadline == sim.Forever {
		system.Deadline = patience * system.Timeout
	}
	s.Limit = cmp.Or(s.Limit, min(system.Deadline, maxLimit))
	e.setup = s
	e.timeout = system.Timeout
	return e, nil
}

// Trial makes the trial of a seed, in this process.
func (e *Experiment) Trial(seed uint64) (Trial, error) {
	r, err := e.run(seed, firstGuess)
	if err != nil {
		return Trial{}, err
	}
	if v := r.x.Abandon().Violation; v != nil {
		r.trial.Outcome = Failed
		r.trial.Check = v.Check
		r.trial.Message = v.Message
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
