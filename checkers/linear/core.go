package linear

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// short is the number of operations that a witness should not exceed.
const short = 10

// longHistory is the number of operations from which a walk remembers dead ends.
const longHistory = 200

// leastTrial is the number of steps that porcupine may always spend on a core.
const leastTrial = 100_000

// The measures of a walk. Patience is in steps without progress, and scales with effort.patience.
const (
	usualPatience = 4
	leastPatience = 128 // of the walk through a whole part
	trialPatience = 256 // of one that tries a core

	deadEndsShift = 6  // the table of dead ends has 2⁶ to 2⁷ slots for each operation,
	mostDeadEnds  = 21 // and at most 2²¹
)

// trialsInBudget is how many of porcupine's trials of a core the budget must last for.
const trialsInBudget = 8

// effort bounds the search of one part of a history.
type effort struct {
	budget   int // steps in all
	patience int // scales the steps that a walk may take without progress
}

func effortOf(budget int) effort {
	if budget <= 0 {
		budget = DefaultBudget
	}
	return effort{budget: budget, patience: usualPatience}
}

// decide searches spans, which are sorted by call, and, on a violation, returns a small core of them.
// A core fails even if every other span may or may not take effect, so it fails
// alone and with any of them added.
//
// Most histories are settled by a walk: it either gets through, or sticks where
// a few operations are a core. The rest go to porcupine. Finding and thinning
// the core takes at most the budget again.
func (m *machine[S]) decide(spans []span, e effort, describe func(op int) string) Result {
	if !slices.ContainsFunc(spans, func(sp span) bool { return !sp.optional }) {
		return Result{}
	}
	whole := &search[S]{machine: m}
	whole.pose(spans, m.initial)
	n := len(spans)
	if n > longHistory {
		whole.deadEnds = make([]uint64, 1<<min(bits.Len(uint(n))+deadEndsShift, mostDeadEnds))
	}
	// porcupine needs n²/64 steps at the least, so a walk may as well take a few times that.
	end := whole.walk(e.patience*(n*n/bitsInWord+leastPatience), e.budget)
	if end.verdict == Pass {
		return Result{}
	}
	r := reducer[S]{search: search[S]{machine: m}, all: spans, patience: e.patience * trialPatience, left: e.budget}
	core := r.locate(whole.required[:end.frontier+1], end.verdict == Fail)
	if core == nil {
		left := e.budget - end.steps
		if end.frontier*whole.kept() < left {
			end = whole.porcupine(left)
		}
		if end.verdict == Pass {
			return Result{}
		}
		// A trial may cost a little more than the whole search did, but not all that is left.
		r.trial = min(leastTrial+2*end.steps, e.budget/trialsInBudget)
		core = r.locate(whole.required[:end.frontier+1], end.verdict == Fail)
	}
	if len(core) > short && r.trial == 0 {
		r.trial = min(leastTrial, e.budget/trialsInBudget)
	}
	core = r.thin(core)
	if core == nil || len(core) > short {
		later := r.scan(whole.required[max(end.frontier-short, 0):])
		if later != nil {
			core = r.thin(later)
		}
	}
	if core == nil {
		return outOfBudget(len(spans), e.budget)
	}
	return violation(spans, core, describe)
}

// violation reports a core.
func violation(spans []span, core []int, describe func(op int) string) Result {
	result := Result{Verdict: Fail, Reason: unexplained(len(core), func(i int) string { return describe(spans[core[i]].op) })}
	slices.Sort(core)
	for _, i := range core {
		result.Witness = append(result.Witness, spans[i].op)
	}
	return result
}

// unexplained words a core of n operations, of which the last is the one that cannot be placed.
func unexplained(n int, describe func(int) string) string {
	last := describe(n - 1)
	switch n {
	case 1:
		return last + " is impossible, whichever other operations took effect"
	case 2:
		return fmt.Sprintf("%s contradicts %s, whichever other operations took effect", last, describe(0))
	case 3:
		return fmt.Sprintf("%s contradicts %s and %s, whichever other operations took effect", last, describe(0), describe(1))
	default:
		return fmt.Sprintf("%s fits no order of %s and %d more, whichever other operations took effect", last, describe(n-2), n-2)
	}
}

// reducer tries cores within a budget. A core lists spans by return.
type reducer[S any] struct {
	search[S]
	all      []span
	relaxed  []span
	patience int // of each walk
	trial    int // steps of porcupine after a walk that gave up
	left     int
}

// locate returns a short end of stuck that is a core. If it finds none it
// returns stuck if that is proven to be one, and otherwise nil.
func (r *reducer[S]) locate(stuck []int, proven bool) []int {
	const reach = 64 // of walks alone
	for n := 2; n < len(stuck) && (n <= reach || r.trial > 0); n *= 2 {
		last := stuck[len(stuck)-n:]
		if r.fails(last) {
			return last
		}
	}
	if proven {
		return stuck
	}
	return nil
}

// scan looks for a short core anywhere in spans, by walks alone. The first
// violation may be out of reach, or take many operations to show, and a later one not.
func (r *reducer[S]) scan(spans []int) []int {
	r.trial = 0
	for i := 0; i < len(spans) && r.anything != nil; i += short / 2 {
		window := spans[i:min(i+short, len(spans))]
		if r.fails(window) {
			return window
		}
	}
	return nil
}

// thin removes ever shorter runs from a core while it still fails.
func (r *reducer[S]) thin(core []int) []int {
	for n := len(core) / 2; n > 0; n /= 2 {
		for i := 0; i+n < len(core) && r.left > 0; {
			rest := slices.Concat(core[:i], core[i+n:])
			if r.fails(rest) {
				core = rest
			} else {
				i += n
			}
		}
	}
	return core
}

// fails reports whether core was shown to fail with all other spans optional.
func (r *reducer[S]) fails(core []int) bool {
	if r.left <= 0 {
		return false
	}
	r.pose(r.relax(core), r.initial)
	end := r.walk(r.patience, r.left)
	r.left -= end.steps + len(r.all)
	if end.verdict == Unknown && r.trial > 0 {
		end = r.porcupine(min(r.trial, r.left))
		r.left -= end.steps
	}
	return end.verdict == Fail
}

// relax returns the spans up to the end of core, with all but core optional.
// Where the machine allows it, the spans in a gap between those of core become
// one that may leave any state behind, which keeps the search local.
func (r *reducer[S]) relax(core []int) []span {
	members := slices.Clone(core)
	slices.Sort(members)
	end := r.all[core[len(core)-1]].ret
	busy := int64(math.MinInt64) // until when the members so far run
	gap := none                  // the span that stands for the present gap
	r.relaxed = r.relaxed[:0]
	for i, sp := range r.all {
		if sp.call > end {
			break
		}
		sp.optional = len(members) == 0 || members[0] != i
		switch {
		case !sp.optional:
			members = members[1:]
			busy = max(busy, sp.ret)
			gap = none
		case sp.readOnly:
			continue
		case r.anything == nil || sp.call <= busy || len(members) == 0 || sp.ret >= r.all[members[0]].call:
			// It lies in no gap, and stays as it is.
		case gap == none:
			gap = len(r.relaxed)
			sp.op = havoc
		default:
			r.relaxed[gap].ret = max(r.relaxed[gap].ret, sp.ret)
			continue
		}
		r.relaxed = append(r.relaxed, sp)
	}
	return r.relaxed
}
