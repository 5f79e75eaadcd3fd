package shrink

import (
	"context"
	"errors"

	"github.com/quorumsim/quorumsim/scenario"
)

// Errors of [Scenario].
var (
	ErrPasses   = errors.New("the scenario does not fail, so there is nothing to shrink")
	ErrUnsteady = errors.New("the scenario does not fail the same way each time, so it cannot be shrunk")
)

// A Run is a scenario with its result.
type Run struct {
	Scenario *scenario.Scenario
	Result   *scenario.Result
}

// Scenario returns the run of a failing scenario, and the smallest that it can find which fails in the same way.
// The smallest has been confirmed by a fresh run, and has its outcome recorded.
func Scenario(ctx context.Context, t *scenario.Target, s *scenario.Scenario) (original, smallest Run, err error) {
	first, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil {
		return Run{}, Run{}, err
	}
	if first.Verdict != scenario.Fail {
		return Run{}, Run{}, ErrPasses
	}
	k := &shrinker{ctx: ctx, target: t, bounds: boundsOf(t, s), effort: effortFor(t), best: s.Clone(), result: first}
	k.shrink()
	if err := ctx.Err(); err != nil {
		return Run{}, Run{}, err
	}
	confirmed, err := scenario.Run(t, k.best, scenario.Probes{})
	if err != nil || confirmed.Record() != k.result.Record() {
		return Run{}, Run{}, ErrUnsteady
	}
	k.best.Recorded = confirmed.Record()
	return Run{s, first}, Run{k.best, confirmed}, nil
}

func (k *shrinker) shrink() {
	k.budget = max(k.effort.budget, runsToCutShort*k.result.Events)
	k.cutShort()
	start := k.save()
	k.attempt()
	if len(k.best.Faults) <= fewEnoughKept || !k.effort.thorough {
		return
	}

	// The failure rests on many accidents. The same kind of run may fail for plainer reasons under another seed.
	first := k.save()
	k.restore(start)
	k.budget = k.spent + shareOf(k.effort.budget, reseedShare)
	k.tryUnder(seedsToStartAnew, func(s *scenario.Scenario) { s.Seed = (s.Seed + 1) % scenario.MaxSeed })
	k.attempt()
	k.restoreUnlessFewerFaults(first)
}

// attempt goes from coarse to fine. While the operations are still drawn and the faults aimed at roles, a scenario
// describes a kind of run, and a smaller one that passes often fails under another seed. Once everything is listed
// it describes one run, and is cut down line by line.
func (k *shrinker) attempt() {
	whole := max(k.effort.budget, runsPerAttempt*k.result.Events)
	k.spent = 0

	k.budget = shareOf(whole, coarseShare)
	if !k.effort.thorough {
		k.dropWhatCannotMatter()
	}
	k.removeCoarsely()

	k.budget = shareOf(whole, chancesShare)
	k.removeChances()

	k.budget = whole
	k.listEverything()

	k.budget = shareOf(whole, lineShare)
	k.removeLines()

	k.budget = whole
	k.tidy()
}

func (k *shrinker) removeCoarsely() {
	for _, seeds := range k.effort.coarseRounds {
		k.repeat(seeds, k.dropLateFaults, k.dropChances, k.dropFaults, k.dropNodes, k.resetOptions, k.thinWorkload)
	}
}

func (k *shrinker) removeChances() {
	if hasChances(k.best) {
		k.repeat(k.effort.seedsToDropChance, k.dropChances, k.halveChances)
		k.repeat(k.effort.seedsAfterChances, k.dropLateFaults, k.dropFaults, k.thinWorkload)
	}
}

func (k *shrinker) listEverything() {
	k.seeds = 1
	k.listOperations()
	if k.effort.thorough {
		k.listNetworkChances()
		k.listFaultChances()
		k.mergeMessages()
	}
	k.listFirings()
}

func (k *shrinker) removeLines() {
	for _, seeds := range k.effort.lineRounds {
		if seeds == seedsWhenResolving {
			k.resolveIfItHelps()
		}
		k.repeat(seeds, k.dropLateFaults, k.dropOperations, k.dropFaults, k.mergeMessages,
			k.dropNodes, k.dropClients, k.resetOptions, k.resetSettings)
		if seeds <= mostSeedsToSimplify {
			k.repeat(seeds, k.shortenTimes, k.simplifyFaults)
		}
	}
}

func (k *shrinker) tidy() {
	k.repeat(1, k.dropLateFaults, k.dropFaults, k.dropClients, k.simplifyFaults, k.simplifyOperations, k.roundTimes)
}
