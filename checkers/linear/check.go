package linear

import (
	"fmt"
	"runtime"
	"slices"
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
	return CheckCiting(m, history, budget, nil)
}

// Citation says where an operation comes from, such as "process 2, line 7", given its index in the history.
type Citation func(op int) string

// describe words an operation for a reason. A nil citation adds nothing.
func (cite Citation) describe(m Model, history []Op, op int) string {
	if cite == nil {
		return m.Describe(history[op])
	}
	return fmt.Sprintf("%s (%s)", m.Describe(history[op]), cite(op))
}

// CheckCiting is [Check] with a reason that cites each operation that it names.
func CheckCiting(m Model, history []Op, budget int, cite Citation) Result {
	w := workspaces.Get().(*workspace)
	defer workspaces.Put(w)

	parts := w.split(history)
	if w.inverted != none {
		return inverted(w.inverted)
	}
	var hard [][]int
	for _, part := range parts {
		result := w.zones.check(m, history, part, cite)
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
	return searchParts(m, history, hard, budget, cite)
}

func searchParts(m Model, history []Op, parts [][]int, budget int, cite Citation) Result {
	return firstFailure(len(parts), func(i int) Result { return searchKeys(m, history, parts[i], effortOf(budget), cite) })
}

// workspace is the memory that one check leaves to the next.
type workspace struct {
	zones    zoneTest
	keys     []string
	byName   map[string]int // replaces keys once they are many
	partOf   []int
	parts    [][]int
	inverted int // an operation that returns before its call, or none
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// split groups operations into parts that share no key, since a history is
// linearizable exactly if each such part is. It leaves out pending gets and what failed.
func (w *workspace) split(history []Op) [][]int {
	w.keys, w.byName, w.partOf, w.parts = w.keys[:0], nil, w.partOf[:0], w.parts[:0]
	w.inverted = none
	joined, key, p := false, "", none
	for i := range history {
		if history[i].Return < history[i].Call {
			w.inverted = i
		}
		steps := accesses(history, i)
		if len(steps) == 0 || history[i].Failed || history[i].Kind == Get && history[i].Return == Pending {
			continue
		}
		if p == none || steps[0].Key != key {
			key = steps[0].Key
			p = w.number(key)
		}
		w.parts[p] = append(w.parts[p], i)
		for j := 1; j < len(steps); j++ {
			a, b := w.root(p), w.root(w.number(steps[j].Key))
			w.partOf[max(a, b)], joined = min(a, b), true
		}
	}
	for p := 0; joined && p < len(w.parts); p++ {
		if root := w.root(p); root != p {
			w.parts[root], w.parts[p] = append(w.parts[root], w.parts[p]...), w.parts[p][:0]
		}
	}
	return w.parts
}

// root finds the part of key p. Keys joined by transactions form a tree in partOf.
func (w *workspace) root(p int) int {
	for w.partOf[p] != p {
		w.partOf[p] = w.partOf[w.partOf[p]]
		p = w.partOf[p]
	}
	return p
}

// number numbers keys in order of appearance.
func (w *workspace) number(key string) int {
	const few = 8
	if n := slices.Index(w.keys, key); n >= 0 {
		return n
	}
	if n, ok := w.byName[key]; ok {
		return n
	}
	n := len(w.parts)
	if n < few {
		w.keys = append(w.keys, key)
	} else {
		if w.byName == nil {
			w.byName = map[string]int{}
		}
		w.byName[key] = n
	}
	w.partOf = append(w.partOf, n)
	w.parts = slices.Grow(w.parts, 1)[:n+1]
	w.parts[n] = w.parts[n][:0]
	return n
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
			if results[i] = check(i); results[i].Verdict == Fail {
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
		if i := slices.IndexFunc(results, func(r Result) bool { return r.Verdict == verdict }); i >= 0 {
			return results[i]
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
