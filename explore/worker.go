package explore

import (
	"cmp"
	"context"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
)

// A Batch is consecutive seeds.
type Batch struct {
	First, Count uint64
	KeepGoing    bool // otherwise it ends at its first failure
}

// A Worker runs one thing at a time for a campaign. If a run kills it, it returns a [*Death], and can be used again.
type Worker interface {
	// Sweep runs a batch from its first seed on. It may stop short, after at least one seed.
	Sweep(context.Context, Batch) (*Tally, error)
	Shrink(context.Context, *scenario.Scenario) (*Shrunk, error)
}

// A Death is a run that took its process with it.
type Death struct {
	Seed      uint64
	Violation checkers.Violation
	// Unknown, in place of a violation, is why the run has no verdict: the nodes are not to blame for its death.
	Unknown string
}

func (d *Death) Error() string { return cmp.Or(d.Unknown, d.Violation.Message) }

func (d *Death) tally() *Tally {
	if d.Unknown != "" {
		return &Tally{Runs: 1, Unknown: Group{Count: 1, Seeds: []uint64{d.Seed}, Message: d.Unknown}}
	}
	return &Tally{Runs: 1, Groups: []*Group{groupOf(d.Seed, &d.Violation, "")}}
}

// Local is the worker that runs in this process.
type Local struct {
	Generator *Generator
	// Before, if set, is told each seed before it runs, so that the seed can be left behind if the process dies.
	Before func(seed uint64)
}

// Sweep runs a batch. It ends early, with the context's error, if that is done.
func (w *Local) Sweep(ctx context.Context, b Batch) (*Tally, error) {
	tally := new(Tally)
	for seed := b.First; seed < b.First+b.Count && (b.KeepGoing || len(tally.Groups) == 0); seed++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if w.Before != nil {
			w.Before(seed)
		}
		s, err := w.Generator.Scenario(seed)
		if err != nil {
			return nil, err
		}
		r, err := scenario.Run(w.Generator.Target, s, scenario.Probes{})
		if err != nil {
			return nil, err
		}
		tally.addRun(seed, auditSome(w.Generator.Target, s, r))
	}
	return tally, nil
}

// Shrink calls [Shrink].
func (w *Local) Shrink(ctx context.Context, s *scenario.Scenario) (*Shrunk, error) {
	if w.Before != nil {
		w.Before(s.Seed)
	}
	return Shrink(ctx, w.Generator.Target, s)
}
