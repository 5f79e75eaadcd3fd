package latency

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/scenario"
)

// MaxTrials is the most trials of a study, over all its series.
const MaxTrials = 10_000_000

// A Series is the trials of one setup on one target.
type Series struct {
	Name   string
	Target *scenario.Target
	Setup  Setup // with its defaults filled in
	Trials []Trial

	// Swept names the setting that a study varies and Value is its value here. Series that differ
	// only in that have the same Curve.
	Swept, Value, Curve string
	// Source is the part of a preset that the series repeats, if any.
	Source *scenario.PresetSeries
}

// Measure makes the trials of the seeds from 1 on, in this process. If one breaks a check,
// it returns the series up to that trial along with the error.
func Measure(t *scenario.Target, s Setup, trials int) (*Series, error) {
	if trials < 1 || trials > MaxTrials {
		return nil, fmt.Errorf("a series has 1 to %d trials, not %d", MaxTrials, trials)
	}
	e, err := NewExperiment(t, s)
	if err != nil {
		return nil, err
	}
	series := &Series{Name: t.Name, Target: t, Setup: e.setup, Trials: make([]Trial, 0, trials)}
	for seed := range uint64(trials) {
		trial, err := e.Trial(seed + 1)
		if err != nil {
			return nil, err
		}
		series.Trials = append(series.Trials, trial)
		if trial.Outcome == Failed {
			return series, fmt.Errorf("the trial of seed %d fails %s: %s", trial.Seed, trial.Check, trial.Message)
		}
	}
	return series, nil
}

// Times returns how long the finished trials took, in rising order.
func (s *Series) Times() []time.Duration {
	times := make([]time.Duration, 0, len(s.Trials))
	for _, t := range s.Trials {
		if t.Outcome == Finished {
			times = append(times, t.Took)
		}
	}
	slices.Sort(times)
	return times
}

// Count returns how many trials had an outcome.
func (s *Series) Count(outcome Outcome) (count int) {
	for _, t := range s.Trials {
		if t.Outcome == outcome {
			count++
		}
	}
	return count
}

var outcomesByConcern = []Outcome{Finished, Unsteady, Unfinished, Failed}

// Slowest returns the trial that most needs looking into: one that failed, or else did not finish, or else took longest.
// The series must have a trial.
func (s *Series) Slowest() Trial {
	return slices.MaxFunc(s.Trials, func(a, b Trial) int {
		concern := slices.Index(outcomesByConcern, a.Outcome) - slices.Index(outcomesByConcern, b.Outcome)
		if concern != 0 || a.Outcome == Failed {
			return concern
		}
		return cmp.Compare(a.Took, b.Took)
	})
}
