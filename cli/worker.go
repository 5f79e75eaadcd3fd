package cli

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/base/cputime"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/tools/kit"
	"github.com/quorumsim/quorumsim/internal/worker/child"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
)

// A job is what a child is asked to do: one of Sweep, Trials, Shrink, Inspect and Witness.
type job struct {
	Kits   []*kit.Kit // in a child's first job
	Target string
	Pins   explore.Pins
	Sweep  *explore.Batch
	Trials *trialBatch

	Scenario []byte // as its file, for the others
	Shrink   bool
	Inspect  *inspection
	Witness  bool
}

// An answer is what came of a job.
type answer struct {
	Tally *explore.Tally
	CPU   time.Duration // of the child so far

	Shrunk   *explore.Shrunk
	Scenario []byte
	Refusal  int // the place of Shrink's error in refusals, from 1

	Outcome *outcome
	Trials  []latency.Trial
}

// refusals are the errors of shrinking that callers tell apart.
var refusals = []error{explore.ErrPasses, explore.ErrUnsteady}

// serve does a job, in the child.
func (a *app) serve(host child.Host[answer], j *job) (*answer, error) {
	if err := a.adopt(j.Kits); err != nil {
		return nil, err
	}
	if j.Trials != nil {
		return a.serveTrials(host, j.Target, j.Trials)
	}
	ctx := context.Background()
	if j.Sweep != nil {
		if a.sweeper == nil { // A child serves one campaign.
			g, err := a.generator(ctx, j.Target, j.Pins)
			if err != nil {
				return nil, err
			}
			a.sweeper = &explore.Local{Generator: g, Before: host.Hold}
		}
		tally, err := a.sweeper.Sweep(ctx, *j.Sweep)
		return &answer{Tally: tally, CPU: cputime.Used()}, err
	}
	t, s, err := scenario.Parse("scenario", j.Scenario, a.targets...)
	if err != nil {
		return nil, err
	}
	host.Hold(s.Seed)
	if j.Witness {
		return new(answer), witness(t, s)
	}
	if !j.Shrink {
		j.Inspect.draft = func(o *outcome) { host.Draft(&answer{Outcome: o}) }
		outcome, err := j.Inspect.run(host.Stdout, t, s)
		return &answer{Outcome: outcome}, err
	}
	shrunk, err := explore.Shrink(ctx, t, s)
	for i, refusal := range refusals {
		if errors.Is(err, refusal) {
			return &answer{Refusal: i + 1}, nil
		}
	}
	if err != nil {
		return nil, err
	}
	return &answer{Shrunk: shrunk, Scenario: scenario.Marshal(t, shrunk.Scenario)}, nil
}

// A worker is an [explore.Worker] in a child process.
type worker struct {
	child.Process[job, answer]
	target  *scenario.Target
	pins    explore.Pins
	charged time.Duration // CPU time that tallies already hold
	// noteOnce tells the user of trouble that changes no result.
	noteOnce func(string)
}

func (a *app) newWorker(t *scenario.Target, pins explore.Pins) *worker {
	w := &worker{target: t, pins: pins, noteOnce: a.noteOnce}
	w.Notify = func(signal string) {
		a.noteOnce("a worker was killed from outside (" + signal + "), and its work is done again")
	}
	w.Introduce = func(j *job) *job {
		first := *j
		first.Kits = a.kits
		return &first
	}
	return w
}

func (w *worker) Sweep(ctx context.Context, b explore.Batch) (*explore.Tally, error) {
	got, err := w.do(ctx, &job{Target: w.target.Name, Pins: w.pins, Sweep: &b})
	if death, died := errors.AsType[*campaign.Death](err); died {
		death.Target, death.Scenario = w.target, w.scenarioOf(death.Seed)
	}
	if err != nil {
		return nil, err
	}
	got.Tally.CPU = w.CPU + got.CPU - w.charged
	w.charged += got.Tally.CPU
	return got.Tally, nil
}

// scenarioOf draws what a child was running when it died. It returns nil if the child could not have drawn it either.
func (w *worker) scenarioOf(seed uint64) *scenario.Scenario {
	g, err := explore.NewGenerator(w.target, w.pins)
	if err != nil {
		return nil
	}
	s, _ := g.Scenario(seed)
	return s
}

func (w *worker) Shrink(ctx context.Context, s *scenario.Scenario) (*explore.Shrunk, error) {
	got, err := w.do(ctx, &job{Scenario: scenario.Marshal(w.target, s), Shrink: true})
	switch {
	case err != nil:
		return nil, err
	case got.Refusal != 0:
		return nil, refusals[got.Refusal-1]
	}
	_, got.Shrunk.Scenario, err = scenario.Parse("shrunk scenario", got.Scenario, w.target)
	return got.Shrunk, err
}

// inspect runs a scenario once. If that kills the child, the death is the outcome.
func (w *worker) inspect(ctx context.Context, s *scenario.Scenario, how inspection) (*outcome, error) {
	got, err := w.do(ctx, &job{Scenario: scenario.Marshal(w.target, s), Inspect: &how})
	death, died := errors.AsType[*campaign.Death](err)
	reason := noVerdict(err)
	switch {
	case reason != "" && got != nil:
		got.Outcome.cutShort("its report", reason, w.noteOnce)
		return got.Outcome, nil
	case reason != "":
		o := bareOutcome(s, "", reason)
		o.Verdict = scenario.Unknown
		return o, nil
	case died:
		o := bareOutcome(s, death.Violation.Check, death.Violation.Message)
		for frame := range strings.Lines(death.Violation.Stack) {
			o.Story = append(o.Story, text.Printable(strings.TrimSuffix(frame, "\n")))
		}
		return o, nil
	case err != nil:
		return nil, err
	}
	return got.Outcome, nil
}

// cutShort says that a part of what was asked for is missing. A violation stands, but a pass would hide that.
func (o *outcome) cutShort(part, reason string, note func(string)) {
	if o.Verdict == scenario.Pass {
		o.Verdict, o.Message = scenario.Unknown, "the run passes, but "+part+" is incomplete: "+reason
		return
	}
	note("the run has its verdict, but " + part + " is incomplete: " + reason)
}
