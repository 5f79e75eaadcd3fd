package shrink

import (
	"context"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A shrinker keeps the smallest scenario that is known to fail, and tries edits of it.
type shrinker struct {
	ctx    context.Context //nolint:containedctx // It lives for one call.
	target *scenario.Target
	bounds bounds
	effort effort
	best   *scenario.Scenario
	result *scenario.Result // of best

	seeds         int // under which each edit is tried
	spent, budget int // events
	accepted      int // edits so far
}

func (k *shrinker) save() Run { return Run{k.best, k.result} }

func (k *shrinker) restore(saved Run) {
	k.best = saved.Scenario
	k.result = saved.Result
}

func (k *shrinker) restoreUnlessFewerFaults(saved Run) {
	if len(k.best.Faults) >= len(saved.Scenario.Faults) {
		k.restore(saved)
	}
}

// repeat runs passes, with so many seeds for each edit, until none of them finds anything.
func (k *shrinker) repeat(seeds int, passes ...func()) {
	k.seeds = seeds
	for {
		before := k.accepted
		for _, pass := range passes {
			pass()
		}
		if k.accepted == before {
			return
		}
	}
}

// try keeps an edit of the best scenario if that still fails in the same way, under its own seed or a few others.
func (k *shrinker) try(edit func(*scenario.Scenario)) bool { return k.tryUnder(k.seeds, edit) }

func (k *shrinker) tryUnder(seeds int, edit func(*scenario.Scenario)) bool {
	if k.spent >= k.budget || k.ctx.Err() != nil {
		return false
	}
	candidate := k.best.Clone()
	edit(candidate)
	if !k.bounds.admit(candidate) {
		return false
	}
	otherSeeds := sim.NewRand(uint64(k.spent), 's')
	for tried := 0; tried < seeds && k.spent < k.budget; tried++ {
		r, err := scenario.Run(k.target, candidate, scenario.Probes{})
		if err != nil { // The edit made something that the target does not take.
			return false
		}
		k.spent += costOf(candidate, r)
		if k.failsAlike(r) {
			k.restore(Run{candidate, r})
			k.accepted++
			return true
		}
		candidate.Seed = otherSeeds.Uint64N(k.effort.otherSeedLimit)
	}
	return false
}

func (k *shrinker) failsAlike(r *scenario.Result) bool {
	want := k.result.Violation
	return r.Verdict == scenario.Fail && r.Violation.Check == want.Check && r.Violation.Site == want.Site
}

// trySetting tries giving one field of the scenario a plainer value.
func trySetting[T comparable](k *shrinker, field func(*scenario.Scenario) *T, plain T) bool {
	if *field(k.best) == plain {
		return false
	}
	return k.try(func(s *scenario.Scenario) { *field(s) = plain })
}

// traced returns the best scenario's result with what only a trace keeps.
func (k *shrinker) traced() *scenario.Result {
	r, err := inspect.Run(k.target, k.best, inspect.Hooks{Trace: func(*trace.Event) {}})
	if err != nil {
		return k.result
	}
	k.spent += tracedEventCost * r.Events
	return r
}
