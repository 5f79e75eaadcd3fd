package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/search/distill"
	"github.com/quorumsim/quorumsim/internal/worker/child"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A trialBatch asks a child for the trials of consecutive seeds or, with Save, for the first one's scenario.
type trialBatch struct {
	Setup latency.Setup
	First uint64
	Count int
	Save  bool
}

// serveTrials makes a batch, in the child.
func (a *app) serveTrials(host child.Host[answer], target string, b *trialBatch) (*answer, error) {
	t, err := scenario.Find(target, a.targets...)
	if err != nil {
		return nil, err
	}
	e, err := latency.NewExperiment(t, b.Setup)
	if err != nil {
		return nil, err
	}
	if b.Save {
		host.Hold(b.First)
		s, err := e.Scenario(b.First)
		if err != nil {
			return nil, err
		}
		return &answer{Scenario: scenario.Marshal(t, s)}, nil
	}
	trials := make([]latency.Trial, b.Count)
	for i := range trials {
		host.Hold(b.First + uint64(i))
		trials[i], err = e.Trial(b.First + uint64(i))
		if err != nil {
			return nil, err
		}
	}
	return &answer{Trials: trials}, nil
}

// A fatalTrial is one that killed its child. It ends the study: each further hang would cost the watchdog's whole wait.
type fatalTrial struct {
	*campaign.Death
	series string
}

// fill makes the trials of the seeds from first on.
func (w *worker) fill(ctx context.Context, s *latency.Series, first uint64, trials []latency.Trial) error {
	for len(trials) > 0 {
		got, err := w.do(ctx, &job{Target: s.Target.Name, Trials: &trialBatch{Setup: s.Setup, First: first, Count: len(trials)}})
		death, died := errors.AsType[*campaign.Death](err)
		switch {
		case died && death.Unknown != "":
			return fmt.Errorf("the trial of seed %d in %s has no result: %w", death.Seed, s.Name, err)
		case died:
			return &fatalTrial{death, s.Name}
		case err != nil:
			return err
		}
		made := copy(trials, got.Trials)
		first, trials = first+uint64(made), trials[made:]
	}
	return nil
}

// measure makes the trials of every series. Each has its place, so the result is the same on any number of workers.
func (a *app) measure(ctx context.Context, workers []*worker, series []*latency.Series, f *latencyFlags) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	total := 0
	for _, s := range series {
		s.Trials = make([]latency.Trial, f.trialsOf(s))
		total += len(s.Trials)
	}
	bar := a.newBar()
	var made atomic.Int64
	idle := make(chan *worker, len(workers))
	for _, w := range workers {
		idle <- w
	}
	var running sync.WaitGroup
	for _, s := range series {
		const batchesPerWorker, largestBatch = 8, 1000
		size := min(len(s.Trials)/(batchesPerWorker*len(workers))+1, largestBatch)
		for from := 0; from < len(s.Trials) && ctx.Err() == nil; from += size {
			w, part := <-idle, s.Trials[from:min(from+size, len(s.Trials))]
			running.Go(func() {
				if err := w.fill(ctx, s, f.seed+uint64(from), part); err != nil {
					cancel(err)
				}
				soFar := made.Add(int64(len(part)))
				bar.show(float64(soFar)/float64(total), text.Count(soFar, "trial"))
				idle <- w
			})
		}
	}
	running.Wait()
	bar.clear()
	return context.Cause(ctx)
}

// saveSlowest writes the scenario of a series' slowest trial, and returns its path.
func saveSlowest(ctx context.Context, w *worker, s *latency.Series, dir string) (string, error) {
	trial := s.Slowest()
	got, err := w.do(ctx, &job{Target: s.Target.Name, Trials: &trialBatch{Setup: s.Setup, First: trial.Seed, Count: 1, Save: true}})
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	head := fmt.Sprintf("# The slowest trial of %s: %s", text.Printable(s.Name), trial.Outcome)
	if trial.At > 0 {
		head += fmt.Sprintf(" %s after the fault at %s",
			sim.FormatDuration(trial.Took.Round(time.Microsecond)), sim.FormatDuration(trial.At))
	}
	name := s.Name
	if !strings.HasPrefix(name+" ", s.Target.Name+" ") {
		name = s.Target.Name + "-" + name
	}
	_, slowest, err := scenario.Parse("slowest trial", got.Scenario, s.Target)
	if err != nil {
		return "", err
	}
	file := append([]byte(head+".\n"), scenario.Marshal(s.Target, withSource(s.Target, slowest, dir))...)
	stem := distill.FileStem(fmt.Sprintf("%.100s-seed-%d", name, trial.Seed))
	return distill.SaveBeside(filepath.Join(dir, stem), file)
}
