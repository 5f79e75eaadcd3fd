package explore

import (
	"context"
	"errors"
	"time"

	"github.com/quorumsim/quorumsim/internal/search/campaign"
)

// A Campaign runs the seeds from First to Last, in batches that are added up in order. So its tally is always
// that of the seeds from First on without a gap, and the same for any number of workers.
type Campaign struct {
	First, Last uint64
	// For and CPU end it sooner, after so much wall-clock time or so much of the workers' reported CPU time.
	For, CPU time.Duration
	// KeepGoing goes on after a failure. Otherwise the campaign ends with its lowest failing seed.
	KeepGoing bool
	// Workers run at the same time, each on one batch.
	Workers []Worker
	// Progress, if set, is called whenever the tally has grown. An error ends the campaign.
	Progress func(*Tally) error
}

// Run adds the campaign's runs to a tally, going on after those that it already holds. If the context is done,
// it returns that error at once, and the tally keeps what was finished.
func (c *Campaign) Run(ctx context.Context, tally *Tally) error {
	schedule := campaign.Schedule[*Tally]{
		First:    c.First + uint64(tally.Runs),
		Last:     c.Last,
		For:      c.For,
		Spent:    func() bool { return c.CPU > 0 && tally.CPU >= c.CPU },
		Decisive: c.endsWith,
		Collect: func(batch *Tally) error {
			tally.Add(batch)
			if c.Progress == nil {
				return nil
			}
			return c.Progress(tally)
		},
	}
	for _, w := range c.Workers {
		schedule.Workers = append(schedule.Workers, func(ctx context.Context, first, count uint64) (*Tally, error) {
			return c.sweep(ctx, w, first, count)
		})
	}
	beyondGap, err := schedule.Run(ctx)
	// A campaign that is after one failure keeps any that it has found. One that keeps going may be resumed
	// at the gap, and would then count them twice.
	if !c.KeepGoing {
		for _, batch := range beyondGap {
			tally.Add(&Tally{Groups: batch.Groups})
		}
	}
	return err
}

// endsWith reports whether a tally makes later seeds needless.
func (c *Campaign) endsWith(t *Tally) bool { return len(t.Groups) > 0 && !c.KeepGoing }

// sweep has a worker run all of some seeds, though it may stop short or be killed by some of them.
func (c *Campaign) sweep(ctx context.Context, w Worker, first, count uint64) (*Tally, error) {
	total := new(Tally)
	for uint64(total.Runs) < count && !c.endsWith(total) {
		done := uint64(total.Runs)
		rest := Batch{First: first + done, Count: count - done, KeepGoing: c.KeepGoing}
		part, err := w.Sweep(ctx, rest)
		death, died := errors.AsType[*campaign.Death](err)
		if died && rest.holds(death.Seed) {
			part, err = c.sweepUpTo(ctx, w, rest.First, death)
		}
		if err != nil {
			return nil, err
		}
		total.Add(part)
	}
	return total, nil
}

// sweepUpTo makes up for a worker's death, which loses its whole batch. It runs the seeds before the deadly one
// again, and counts that one without running it.
func (c *Campaign) sweepUpTo(ctx context.Context, w Worker, first uint64, death *campaign.Death) (*Tally, error) {
	tally, err := c.sweep(ctx, w, first, death.Seed-first)
	if err == nil && !c.endsWith(tally) {
		tally.Add(tallyOfDeath(death))
	}
	return tally, err
}
