package explore

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"
)

// A Campaign runs the seeds from First to Last, in batches that are added up in order. So its tally is always
// that of the seeds from First on without a gap, and the same for any number of workers.
type Campaign struct {
	First, Last uint64
	// For and CPU end it sooner, after so much wall-clock time or so much of the workers' reported CPU time.
	For, CPU time.Duration
	// KeepGoing goes on after a failure. Otherwise the campaign ends with its lowest failing seed.
	KeepGoing bool
	Workers   []Worker
	// Progress is called whenever the tally has grown. An error ends the campaign.
	Progress func(*Tally) error
}

// RandomStart returns a first seed for a campaign that names none. It is short enough to type.
func RandomStart() uint64 { return rand.Uint64N(1e6) * 1e6 }

// batchTime is about how long a batch should take: long against the cost of handing it over, short for a person.
const batchTime = 40 * time.Millisecond

// ErrCutShort is the error of a campaign whose worker did not return from a run.
var ErrCutShort = errors.New("a run ended its goroutine, by runtime.Goexit as in t.Fatal, or by a panic outside any handler")

type outcome struct {
	worker Worker
	batch  Batch
	tally  *Tally
	took   time.Duration
	err    error
}

// Run adds the campaign's runs to a tally, going on after those that it already holds. If the context is done,
// it returns that error at once, and the tally keeps what was finished.
func (c *Campaign) Run(ctx context.Context, tally *Tally) error {
	batches, cancel := context.WithCancel(ctx)
	outcomes := make(chan outcome)
	running := 0
	defer func() {
		cancel()
		for ; running > 0; running-- {
			<-outcomes
		}
	}()
	began, next, size, failed := time.Now(), c.First+uint64(tally.Runs), uint64(1), false
	launch := func(w Worker) {
		if next > c.Last || failed || c.For > 0 && time.Since(began) >= c.For && next > c.First || c.CPU > 0 && tally.CPU >= c.CPU {
			return
		}
		b := Batch{next, min(size, c.Last-next+1), c.KeepGoing}
		next += b.Count
		running++
		go func() {
			start, o := time.Now(), outcome{worker: w, batch: b, err: ErrCutShort}
			defer func() { outcomes <- o }()
			o.tally, o.err = sweep(batches, w, b)
			o.took = time.Since(start)
		}()
	}
	for _, w := range c.Workers {
		launch(w)
	}
	early := map[uint64]*Tally{} // batches that finished before an earlier one, by first seed
	for running > 0 {
		o := <-outcomes
		running--
		if o.err != nil {
			if !c.KeepGoing {
				keepFailures(tally, early)
			}
			return o.err
		}
		early[o.batch.First] = o.tally
		failed = failed || len(o.tally.Groups) > 0 && !c.KeepGoing
		size = min(max(uint64(batchTime*time.Duration(o.batch.Count)/max(o.took, 1)), 1), 8*o.batch.Count)
		launch(o.worker)
		if done, err := c.collect(tally, early); done || err != nil {
			return err
		}
	}
	return nil
}

// collect adds the batches that are next in order, and reports whether the campaign has found what it was after.
func (c *Campaign) collect(tally *Tally, early map[uint64]*Tally) (done bool, err error) {
	for err == nil && !done {
		first := c.First + uint64(tally.Runs)
		if early[first] == nil {
			break
		}
		tally.Add(early[first])
		delete(early, first)
		done = len(tally.Groups) > 0 && !c.KeepGoing
		if c.Progress != nil {
			err = c.Progress(tally)
		}
	}
	return done, err
}

// keepFailures saves the failures that were found beyond a gap from being lost when a campaign ends early.
func keepFailures(tally *Tally, early map[uint64]*Tally) {
	for _, t := range early {
		tally.Add(&Tally{Groups: t.Groups})
	}
}

// sweep runs a batch, around any seeds that kill the worker.
func sweep(ctx context.Context, w Worker, b Batch) (*Tally, error) {
	total := new(Tally)
	for b.Count > 0 && (b.KeepGoing || len(total.Groups) == 0) {
		tally, err := w.Sweep(ctx, b)
		var death *Death
		if errors.As(err, &death) && death.Seed-b.First < b.Count {
			tally, err = sweep(ctx, w, Batch{b.First, death.Seed - b.First, b.KeepGoing})
			if err == nil && (b.KeepGoing || len(tally.Groups) == 0) {
				tally.Add(death.tally())
			}
		}
		if err != nil {
			return nil, err
		}
		total.Add(tally)
		b.First, b.Count = b.First+uint64(tally.Runs), b.Count-uint64(tally.Runs)
	}
	return total, nil
}
