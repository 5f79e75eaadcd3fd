package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/internal/worker/child"
)

// do has a child do a job or, of a batch, at least the first seed. It is where a child's death is judged.
//
// The error is an [*campaign.Death] only if one run, alone in a new child, ends that child. The answer is then
// the child's draft, if it made one.
func (w *worker) do(ctx context.Context, j *job) (*answer, error) {
	for {
		got, err := w.Call(ctx, j)
		died, ok := errors.AsType[*child.Died](err)
		if !ok {
			return got, err
		}
		first, count := j.seeds()
		death := causeOf(died)
		switch {
		case j.Inspect != nil && j.Inspect.Dies:
			return got, death
		case count <= 1 && died.Fresh && death.Unknown != "":
			death.Seed = first
			return got, death // It was alone, and nobody is accused.
		case died.Seed-first >= count:
			death.Seed = first // The child died between two jobs, or this one has no seeds.
		}
		got, err = w.confirm(ctx, j.part(death.Seed, 1), death, died.Status)
		if err != nil || death.Seed == first {
			return got, err
		}
		// The seed is sound, but what the child had made of those before it is lost.
		j = j.part(first, death.Seed-first)
	}
}

// confirmations is how often a run is made alone, to see it die twice running in one way.
const confirmations = 3

// confirm does a job of one run again, after it has ended a child with some status.
func (w *worker) confirm(ctx context.Context, j *job, first *campaign.Death, status string) (*answer, error) {
	previous := first
	for range confirmations {
		got, err := w.Call(ctx, j)
		died, ok := errors.AsType[*child.Died](err)
		if !ok {
			if err == nil {
				w.noteOnce("a worker ended, but the run that it was making does not end a new one, and so is not to blame: " +
					first.Error())
			}
			return got, err
		}
		death := causeOf(died)
		death.Seed = first.Seed
		if death.Unknown != "" {
			return got, death
		}
		if died.Status == status && alike(&previous.Violation, &death.Violation) {
			return nil, w.autopsy(ctx, j, death, died)
		}
		previous, status = death, died.Status
	}
	reason := fmt.Sprintf("the run ends its process, but not twice in the same way; the last time, %s", previous)
	return nil, &campaign.Death{Seed: first.Seed, Unknown: reason}
}

// alike reports whether two deaths are of one kind. Where the watchdog finds a node can be a matter of chance.
func alike(a, b *checkers.Violation) bool {
	return a.Check == b.Check && (a.Check != checkers.Exit || a.Site == b.Site)
}

// seeds returns the seeds of a batch. A job with a scenario has none.
func (j *job) seeds() (first, count uint64) {
	switch {
	case j.Sweep != nil:
		return j.Sweep.First, j.Sweep.Count
	case j.Trials != nil:
		return j.Trials.First, uint64(j.Trials.Count)
	}
	return 0, 0
}

// part returns a batch narrowed to some of its seeds, and any other job as it is.
func (j *job) part(first, count uint64) *job {
	part := *j
	switch {
	case j.Sweep != nil:
		part.Sweep = &explore.Batch{First: first, Count: count, KeepGoing: j.Sweep.KeepGoing}
	case j.Trials != nil:
		part.Trials = &trialBatch{Setup: j.Trials.Setup, First: first, Count: int(count), Save: j.Trials.Save}
	}
	return &part
}

// noVerdict returns the reason in an error that is the fault of neither the input nor the nodes, or else nothing.
func noVerdict(err error) string {
	if death, ok := errors.AsType[*campaign.Death](err); ok {
		return death.Unknown
	}
	if killed, ok := errors.AsType[*child.Killed](err); ok {
		return killed.Error()
	}
	return ""
}
