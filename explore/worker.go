package explore

import (
	"context"

	"github.com/quorumsim/quorumsim/internal/search/audit"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Batch is consecutive seeds.
type Batch struct {
	First, Count uint64
	KeepGoing    bool // otherwise it ends at its first failure
}

func (b Batch) holds(seed uint64) bool { return seed >= b.First && seed < b.First+b.Count }

// A Worker runs one batch at a time for a campaign. Tallies survive JSON, so it may do that in another process.
type Worker interface {
	// Sweep runs a batch from its first seed on. It may stop short, after at least one seed.
	Sweep(context.Context, Batch) (*Tally, error)
}

// Local is the worker that runs in this process. It runs each failing seed and some passing ones again,
// and counts a run that comes out differently as a failure of determinism.
type Local struct {
	Generator *Generator
	// Before, if set, is told each seed before it runs, so that the seed can be left behind if the process dies.
	Before func(seed uint64)
}

// Sweep runs a batch. It ends early, with the context's error, if that is done.
func (w *Local) Sweep(ctx context.Context, b Batch) (*Tally, error) {
	target := w.Generator.Target
	record := newRecorder(target)
	for seed := b.First; b.holds(seed); seed++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if w.Before != nil {
			w.Before(seed)
		}
		s, result, err := w.Generator.inner().Run(seed)
		if err != nil {
			return nil, err
		}
		result = audit.Sample(target, s, result)
		record.run(s, result)
		if result.Verdict == scenario.Fail && !b.KeepGoing {
			break
		}
	}
	return record.tally, nil
}
