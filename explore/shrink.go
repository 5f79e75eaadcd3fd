package explore

import (
	"context"
	"errors"
	"fmt"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// Shrunk is a failing scenario made small.
type Shrunk struct {
	Scenario *scenario.Scenario `json:"-"` // with its outcome recorded
	From, To Size
}

// Size measures a failing run.
type Size struct{ Faults, Operations, Events int }

// String returns "shrunk from 31 faults and 4,812 events to 1 fault and 58 events", with the operations too.
func (s *Shrunk) String() string {
	words := func(z Size) string {
		return fmt.Sprintf("%s, %s and %s", text.Count(z.Faults, "fault"), text.Count(z.Operations, "operation"), text.Count(z.Events, "event"))
	}
	return "shrunk from " + words(s.From) + " to " + words(s.To)
}

// Errors of [Shrink].
var (
	ErrPasses   = errors.New("the scenario does not fail, so there is nothing to shrink")
	ErrUnsteady = errors.New("the scenario does not fail the same way each time, so it cannot be shrunk")
)

// Shrinking is bounded by the events that it simulates, so that its result is the same on any machine.
// Starting a run costs about as much as runCost events.
const (
	shrinkBudget = 9_000_000
	runCost      = 100
	// A result with more faults than this earns a second attempt.
	manyFaults = 8
)

// A shrinker keeps the smallest scenario that is known to fail, and tries edits of it.
type shrinker struct {
	ctx    context.Context //nolint:containedctx // It lives for one call.
	target *scenario.Target
	bounds bounds
	best   *scenario.Scenario
	result *scenario.Result

	tries    int // seeds under which each edit is tried
	spent    int
	budget   int
	accepted int
}

// Shrink returns the smallest scenario that it can find which fails the same check as s, at the same panic site.
// It keeps what s pins, and leaves the target's fault model no further than s does: what was admitted stays admitted.
// The result lists every cause: its operations, and each message that was lost, delayed or duplicated.
func Shrink(ctx context.Context, t *scenario.Target, s *scenario.Scenario) (*Shrunk, error) {
	first, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil {
		return nil, err
	}
	if first.Verdict != scenario.Fail {
		return nil, ErrPasses
	}
	k := &shrinker{ctx: ctx, target: t, bounds: boundsOf(t, s), best: s.Clone(), result: first, budget: max(shrinkBudget, 30*first.Events)}
	k.shrink()
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	confirmed, err := scenario.Run(t, k.best, scenario.Probes{})
	if err != nil || confirmed.Record() != k.result.Record() {
		return nil, ErrUnsteady
	}
	k.best.Recorded = confirmed.Record()
	return &Shrunk{k.best, sizeOf(s, first), sizeOf(k.best, confirmed)}, nil
}

func sizeOf(s *scenario.Scenario, r *scenario.Result) Size {
	return Size{len(s.Faults), len(r.History), r.Events}
}

// shrink goes from coarse to fine. While the operations are still drawn and the faults aimed at roles, a scenario
// describes a kind of run, and a smaller one that passes often fails under another seed. Once everything is listed
// it describes one run, and is cut down line by line.
func (k *shrinker) shrink() {
	k.endSooner()
	start, result := k.best, k.result
	k.attempt()
	if len(k.best.Faults) <= manyFaults {
		return
	}
	// The failure rests on a tangle of chance. The same kind of run may fail for plainer reasons under another seed.
	best, bestResult := k.best, k.result
	k.best, k.result, k.budget = start, result, k.spent+shrinkBudget/4
	k.tryUnder(1000, func(s *scenario.Scenario) { s.Seed = (s.Seed + 1) % scenario.MaxSeed })
	if k.attempt(); len(k.best.Faults) >= len(best.Faults) {
		k.best, k.result = best, bestResult
	}
}

func (k *shrinker) attempt() {
	whole := max(shrinkBudget, 100*k.result.Events)
	k.spent, k.budget = 0, whole/4
	for _, k.tries = range []int{1, 12, 60} {
		k.repeat(k.dropIdleFaults, k.dropChances, k.dropFaults, k.dropNodes, k.resetOptions, k.thinWorkload)
	}
	// Each chance that stays becomes many lines, so it is worth many seeds to be rid of it.
	if k.budget, k.tries = whole/2, 400; chancy(k.best) {
		k.repeat(k.dropChances, k.lowerChances)
		k.tries = 60
		k.repeat(k.dropIdleFaults, k.dropFaults, k.thinWorkload)
	}
	k.budget, k.tries = whole, 1
	k.listOperations()
	k.listChances()
	k.mergeMessages()
	k.unroll()
	k.budget = whole * 9 / 10
	for _, k.tries = range []int{1, 6, 30, 150} {
		if k.tries == 6 {
			k.tryPinned()
		}
		k.repeat(k.dropIdleFaults, k.dropOperations, k.dropFaults, k.mergeMessages, k.dropNodes, k.dropClients, k.resetOptions, k.plainNetwork)
		if k.tries <= 6 {
			k.repeat(k.shortenTimes, k.simplifyFaults)
		}
	}
	k.budget, k.tries = whole, 1
	k.repeat(k.dropIdleFaults, k.dropFaults, k.dropClients, k.simplifyFaults, k.simplifyOperations, k.roundTimes)
}

// repeat runs passes until none of them finds anything.
func (k *shrinker) repeat(passes ...func()) {
	for before := -1; before != k.accepted; {
		before = k.accepted
		for _, pass := range passes {
			pass()
		}
	}
}

// try keeps an edit of the best scenario if that still fails in the same way, under its own seed or a few others.
func (k *shrinker) try(edit func(*scenario.Scenario)) bool { return k.tryUnder(k.tries, edit) }

func (k *shrinker) tryUnder(seeds int, edit func(*scenario.Scenario)) bool {
	if k.spent >= k.budget || k.ctx.Err() != nil {
		return false
	}
	candidate := k.best.Clone()
	edit(candidate)
	if !k.bounds.admit(candidate) {
		return false
	}
	others := sim.NewRand(uint64(k.spent), 's')
	for try := 0; try < seeds && k.spent < k.budget; try++ {
		r, err := scenario.Run(k.target, candidate, scenario.Probes{})
		if err != nil { // The edit made something that the target does not take.
			return false
		}
		k.spent += r.Events + runCost + 4*len(candidate.Faults) + standingRules(candidate)*r.Messages/16
		if want := k.result.Violation; r.Verdict == scenario.Fail && r.Violation.Check == want.Check && r.Violation.Site == want.Site {
			k.best, k.result = candidate, r
			k.accepted++
			return true
		}
		candidate.Seed = others.Uint64N(100_000)
	}
	return false
}

// standingRules counts the faults on single messages, each of which looks at every message of the run.
func standingRules(s *scenario.Scenario) (count int) {
	for i := range s.Faults {
		if onOneMessage(s.Faults[i]) {
			count++
		}
	}
	return count
}

// traced returns the best scenario's result with what only a trace keeps.
func (k *shrinker) traced() *scenario.Result {
	r, err := inspect.Run(k.target, k.best, inspect.Hooks{Trace: func(*trace.Event) {}})
	if err != nil {
		return k.result
	}
	k.spent += 4 * r.Events
	return r
}

// dropRuns removes runs of items from a list of some length: long runs first, and from the end.
func (k *shrinker) dropRuns(length func() int, remove func(s *scenario.Scenario, from, to int)) {
	for size := length(); size > 0; size /= 2 {
		seeds := k.tries
		if size > 1 {
			seeds = (k.tries + 3) / 4
		}
		for to := length(); to > 0; to = min(to-size, length()) {
			k.tryUnder(seeds, func(s *scenario.Scenario) { remove(s, max(to-size, 0), to) })
		}
	}
}
