package latency

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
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
		if series.Trials = append(series.Trials, trial); trial.Outcome == Failed {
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

// SharedFacts returns the [Setup.Facts] that hold for all of some series.
func SharedFacts(series ...*Series) (shared []string) {
	for i, s := range series {
		facts := s.Setup.Facts()
		if i == 0 {
			shared = facts
		}
		shared = slices.DeleteFunc(shared, func(fact string) bool { return !slices.Contains(facts, fact) })
	}
	return shared
}

// OwnOptions returns the options that were set for a series, and that neither its name nor the facts it shares with others tell:
// those that only some of the targets have.
func (s *Series) OwnOptions(shared []string) (own []string) {
	if s.Source != nil {
		return nil // Its name stands for the preset's options.
	}
	swept := strings.Fields(strings.ToLower(s.Name))
	for _, name := range slices.Sorted(maps.Keys(s.Setup.Options)) {
		fact := name + "=" + s.Setup.Options[name]
		inName := slices.ContainsFunc(swept, func(label string) bool { return strings.HasPrefix(label, strings.ToLower(name)+"=") })
		if !inName && !slices.Contains(shared, fact) {
			own = append(own, fact)
		}
	}
	return own
}

// Particulars returns a line for each target that has [Series.OwnOptions], as in "raft also has fsync=false".
func Particulars(series ...*Series) (lines []string) {
	shared := SharedFacts(series...)
	for _, s := range series {
		own := s.OwnOptions(shared)
		line := s.Target.Name + " also has " + strings.Join(own, ", ")
		if own != nil && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// WriteCSV writes a header and one row for each trial.
func WriteCSV(w io.Writer, series ...*Series) error {
	out := csv.NewWriter(w)
	_ = out.Write([]string{"series", "seed", "outcome", "latency_ms", "epochs", "fault_at_ms"}) // An error stays, for Error.
	for _, s := range series {
		name := s.Name
		if strings.IndexAny(name, "=+-@\t\r") == 0 {
			name = "'" + name // A spreadsheet would run it as a formula.
		}
		for _, t := range s.Trials {
			_ = out.Write([]string{
				name, strconv.FormatUint(t.Seed, 10), string(t.Outcome), csvTime(t.Took), strconv.FormatUint(t.Epochs, 10), csvTime(t.At),
			})
		}
	}
	out.Flush()
	return out.Error()
}

func csvTime(d time.Duration) string { return strconv.FormatFloat(Milliseconds(d), 'f', 3, 64) }

// Milliseconds returns a time in the unit of tables and plots, to the microsecond.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }
