package campaign

import (
	"context"
	"errors"
	"time"
)

const (
	// batchTime is about how long a batch should take: long against the cost of handing it over, short for a person.
	batchTime = 40 * time.Millisecond
	// A batch is at most so many times as large as the one before, in case that one's runs were unusually short.
	mostGrowth = 8
)

// ErrCutShort is the error of a campaign whose worker did not return from a run.
var ErrCutShort = errors.New("a run ended its goroutine, by runtime.Goexit as in t.Fatal, or by a panic outside any handler")

// A Worker runs a batch of consecutive seeds, and returns what came of them.
type Worker[Result any] func(ctx context.Context, first, count uint64) (Result, error)

// A Schedule hands out the seeds from First to Last in batches. Their results are collected in the order of the seeds
// and without a gap, however many workers there are and whichever finishes first.
type Schedule[Result any] struct {
	First, Last uint64
	Workers     []Worker[Result]

	// For is the time after which no batch begins, if it is not zero. The first batch always does.
	For time.Duration
	// Spent reports whether some other budget is used up.
	Spent func() bool
	// Decisive reports whether a result makes all later seeds needless.
	Decisive func(Result) bool
	// Collect takes the next result. An error ends the run.
	Collect func(Result) error
}

// A batch is some seeds on their way to a worker and back.
type batch[Result any] struct {
	worker       Worker[Result]
	first, count uint64

	result Result
	err    error
	took   time.Duration
}

// A dispatch is a schedule in progress.
type dispatch[Result any] struct {
	*Schedule[Result]
	began    time.Time
	finished chan *batch[Result]
	running  int

	next    uint64 // the first seed that has not been handed out
	size    uint64 // of the next batch
	decided bool   // some result is decisive, though earlier ones may be outstanding

	due   uint64                    // the first seed that has not been collected
	early map[uint64]*batch[Result] // those that finished before an earlier one, by first seed
}

// Run returns once no worker is running any more. If a worker fails, it also returns the results
// that were finished but could not be collected, because they lie beyond a gap.
func (s *Schedule[Result]) Run(ctx context.Context) (uncollected []Result, err error) {
	d := &dispatch[Result]{
		Schedule: s, began: time.Now(), finished: make(chan *batch[Result]),
		next: s.First, size: 1, due: s.First, early: map[uint64]*batch[Result]{},
	}
	ctx, cancel := context.WithCancel(ctx)
	defer d.stop(cancel)
	for _, w := range s.Workers {
		d.handOut(ctx, w)
	}
	for d.running > 0 {
		b := d.wait()
		if b.err != nil {
			return d.uncollected(), b.err
		}
		d.note(b)
		d.handOut(ctx, b.worker)
		done, err := d.collect()
		if done || err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// handOut gives a worker the next batch, if there is to be one.
func (d *dispatch[Result]) handOut(ctx context.Context, w Worker[Result]) {
	outOfTime := d.For > 0 && d.next > d.First && time.Since(d.began) >= d.For
	if d.next > d.Last || d.decided || outOfTime || d.Spent() {
		return
	}
	// The error stands if the worker never returns.
	b := &batch[Result]{worker: w, first: d.next, count: min(d.size, d.Last-d.next+1), err: ErrCutShort}
	d.next += b.count
	d.running++
	go func() {
		defer func() { d.finished <- b }()
		start := time.Now()
		b.result, b.err = w(ctx, b.first, b.count)
		b.took = time.Since(start)
	}()
}

func (d *dispatch[Result]) wait() *batch[Result] {
	d.running--
	return <-d.finished
}

func (d *dispatch[Result]) stop(cancel func()) {
	cancel()
	for d.running > 0 {
		d.wait()
	}
}

// note keeps a finished batch until it is due, and sizes the next by how long it took.
func (d *dispatch[Result]) note(b *batch[Result]) {
	d.early[b.first] = b
	if d.Decisive(b.result) {
		d.decided = true
	}
	fitting := uint64(batchTime * time.Duration(b.count) / max(b.took, 1))
	d.size = min(max(fitting, 1), mostGrowth*b.count)
}

// collect passes on the results that are next in order, and reports whether one was decisive.
func (d *dispatch[Result]) collect() (done bool, err error) {
	for d.early[d.due] != nil {
		b := d.early[d.due]
		delete(d.early, d.due)
		d.due += b.count
		if err := d.Collect(b.result); err != nil {
			return false, err
		}
		if d.Decisive(b.result) {
			return true, nil
		}
	}
	return false, nil
}

func (d *dispatch[Result]) uncollected() (results []Result) {
	for _, b := range d.early {
		results = append(results, b.result)
	}
	return results
}
