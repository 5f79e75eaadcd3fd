package linear

import (
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Verdict is the outcome of a check.
type Verdict uint8

// The verdicts.
const (
	Pass    Verdict = iota // the history is linearizable
	Fail                   // it is not
	Unknown                // the budget ran out first, or the history is malformed
)

// String returns "pass", "fail" or "unknown".
func (v Verdict) String() string { return [...]string{"pass", "fail", "unknown"}[v] }

// Result is a verdict with its evidence.
type Result struct {
	Verdict Verdict
	// Witness holds, after Fail, the indices of a few operations that are a
	// violation by themselves, in the order of their calls.
	Witness []int
	// Reason explains Fail or Unknown in one line.
	Reason string
}

// DefaultBudget is the number of steps that the search of one key may take when
// the budget is 0. Trying an operation costs one step, and so does each word of
// memory kept, which bounds a search to a few seconds and about 800 MB.
const DefaultBudget = 100_000_000

// maxSearches bounds the searches that run at once, and so their memory.
const maxSearches = 4

// Check decides whether history, in any order, is linearizable under m.
// The budget is in steps for each key that needs a search; 0 means [DefaultBudget].
// A history whose written values are unique needs no search and no goroutine.
func Check(m Model, history []Op, budget int) Result {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)

	parts := w.split(history)
	if w.inverted != none {
		return inverted(w.inverted)
	}
	var hard [][]int
	for _, part := range parts {
		result := w.zones.check(m, history, part)
		if result.Verdict == Fail {
			return result
		}
		if result.Verdict == Unknown {
			hard = append(hard, part)
		}
	}
	if hard == nil {
		return Result{}
	}
	return searchParts(m, history, hard, budget)
}

// searchParts is apart from Check so that a history which needs no search does not pay for its closure.
func searchParts(m Model, history []Op, parts [][]int, budget int) Result {
	return firstFailure(len(parts), func(i int) Result { return searchKeys(m, history, parts[i], effortOf(budget)) })
}

// firstFailure checks n parts and returns the first Fail, or else the first
// Unknown. The answer does not depend on which goroutine finishes first.
func firstFailure(n int, check func(part int) Result) Result {
	results := make([]Result, n)
	var next atomic.Int64
	var failed atomic.Bool
	work := func() {
		for !failed.Load() {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			results[i] = check(i)
			if results[i].Verdict == Fail {
				failed.Store(true)
			}
		}
	}
	var others sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0), maxSearches) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
	for _, verdict := range []Verdict{Fail, Unknown} {
		for _, result := range results {
			if result.Verdict == verdict {
				return result
			}
		}
	}
	return Result{}
}

func inverted(op int) Result {
	const reason = "operation %d returns before its call; one that never returned needs the Return Pending"
	return Result{Verdict: Unknown, Reason: fmt.Sprintf(reason, op)}
}

func outOfBudget(operations, budget int) Result {
	return Result{Verdict: Unknown, Reason: fmt.Sprintf("the search of %d operations used up its %d steps", operations, budget)}
}
