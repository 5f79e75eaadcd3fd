package linear

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// short is the number of operations that a witness should not exceed.
const short = 10

// longHistory is the number of operations from which a walk remembers dead ends.
const longHistory = 200

// leastTrial is the number of steps that porcupine may always spend on a core.
const leastTrial = 100_000

// effort bounds the search of one part of a history.
type effort struct {
	budget   int // steps in all
	patience int // scales the steps that a walk may take without progress
}

func effortOf(budget int) effort {
	if budget <= 0 {
		budget = DefaultBudget
	}
	return effort{budget: budget, patience: 4}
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
	if n := len(spans); n > longHistory {
		whole.deadEnds = make([]uint64, 1<<min(bits.Len(uint(n))+6, 21))
	}
	// porcupine needs n²/64 steps at the least, so a walk may as well take a few times that.
	end := whole.walk(e.patience*(len(spans)*len(spans)/64+128), e.budget)
	if end.verdict == Pass {
		return Result{}
	}
	r := reducer[S]{search: search[S]{machine: m}, all: spans, patience: e.patience * 256, left: e.budget}
	core := r.locate(whole.required[:end.frontier+1], end.verdict == Fail)
	if core == nil {
		if left := e.budget - end.steps; end.frontier*whole.kept() < left {
			end = whole.porcupine(left)
		}
		if end.verdict == Pass {
			return Result{}
		}
		// A trial may cost a little more than the whole search did, but not all that is left.
		r.trial = min(leastTrial+2*end.steps, e.budget/8)
		core = r.locate(whole.required[:end.frontier+1], end.verdict == Fail)
	}
	if len(core) > short && r.trial == 0 {
		r.trial = min(leastTrial, e.budget/8)
	}
	if core = r.thin(core); core == nil || len(core) > short {
		if later := r.scan(whole.required[max(end.frontier-short, 0):]); later != nil {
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
		if last := stuck[len(stuck)-n:]; r.fails(last) {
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
		if window := spans[i:min(i+short, len(spans))]; r.fails(window) {
			return window
		}
	}
	return nil
}

// thin removes ever shorter runs from a core while it still fails.
func (r *reducer[S]) thin(core []int) []int {
	for n := len(core) / 2; n > 0; n /= 2 {
		for i := 0; i+n < len(core) && r.left > 0; {
			if rest := slices.Concat(core[:i], core[i+n:]); r.fails(rest) {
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
	end, busy := r.all[core[len(core)-1]].ret, int64(math.MinInt64)
	gap := none
	r.relaxed = r.relaxed[:0]
	for i, sp := range r.all {
		if sp.call > end {
			break
		}
		sp.optional = len(members) == 0 || members[0] != i
		switch {
		case !sp.optional:
			members, busy, gap = members[1:], max(busy, sp.ret), none
		case sp.readOnly:
			continue
		case r.anything == nil || sp.call <= busy || len(members) == 0 || sp.ret >= r.all[members[0]].call:
		case gap == none:
			gap, sp.op = len(r.relaxed), havoc
		default:
			r.relaxed[gap].ret = max(r.relaxed[gap].ret, sp.ret)
			continue
		}
		r.relaxed = append(r.relaxed, sp)
	}
	return r.relaxed
}

// withSources adds to a core the writes behind the values that it saw, as far
// as a witness stays short, and sorts it by call.
func withSources(m Model, history []Op, part, core []int) []int {
	slices.Sort(core)
	witness := slices.Compact(core)
	cored, end := len(witness), int64(math.MinInt64)
	for _, i := range witness {
		if history[i].Return != Pending {
			end = max(end, history[i].Return)
		}
	}
	for n := 0; n < len(witness); n++ {
		reader := &history[witness[n]]
		for _, step := range accesses(history, witness[n]) {
			value, more := step.needs(reader.Return == Pending)
			for more && value != m.Initial && len(witness) < short {
				source, rest := lastSource(history, part, witness[n], step.Key, value)
				// A write that came too late explains something only about the core itself.
				if source != none && !slices.Contains(witness, source) && (n < cored || history[source].Call <= end) {
					witness = append(witness, source)
				}
				value, more = rest, rest != ""
			}
		}
	}
	slices.SortFunc(witness, func(a, b int) int { return cmp.Or(cmp.Compare(history[a].Call, history[b].Call), a-b) })
	return witness
}

// lastSource finds the write that best explains why reader saw value in key:
// the last one called in time or, failing that, the first one called too late.
// If that is an append, rest is the value before it.
func lastSource(history []Op, part []int, reader int, key, value string) (source int, rest string) {
	source = none
	inTime := func(i int) bool { return history[i].Call <= history[reader].Return }
	for _, i := range part {
		steps := accesses(history, i)
		for j := range steps {
			written, ok := steps[j].writes(history[i].Return == Pending)
			before, ends := strings.CutSuffix(value, written)
			if !ok || !ends || i == reader || steps[j].Key != key || before != "" && (steps[j].Kind != Append || written == "") {
				continue
			}
			if source == none || history[i].Call > history[source].Call && inTime(i) || history[i].Call < history[source].Call && !inTime(source) {
				source, rest = i, before
			}
		}
	}
	return source, rest
}
