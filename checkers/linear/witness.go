package linear

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// decide searches spans and, on a violation, returns a small core of them, by
// return. A core fails even if every other span may or may not take effect, so
// it fails alone and with any of them added.
//
// Finding the core takes at most as many steps again. Its searches are local,
// so they may also prove a violation that the whole search had no budget for.
func (m *machine[S]) decide(spans []span, budget int, describe func(op int) string) Result {
	if budget <= 0 {
		budget = DefaultBudget
	}
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.call, b.call) })
	whole := m.run(spans, m.initial, budget)
	if whole.verdict == Pass {
		return Result{}
	}
	var core []int
	for i, sp := range spans {
		if !sp.optional && sp.ret <= whole.frontier {
			core = append(core, i)
		}
	}
	slices.SortStableFunc(core, func(a, b int) int { return cmp.Compare(spans[a].ret, spans[b].ret) })

	// A trial may cost a little more than the whole search did, but not all that is left.
	const leastTrial = 100_000
	r := reducer[S]{machine: m, spans: spans, left: budget, trial: min(leastTrial+2*whole.steps, budget/8)}
	proven := whole.verdict == Fail
	for n := 2; n < len(core); n *= 2 {
		if last := core[len(core)-n:]; r.fails(last) {
			core, proven = last, true
		}
	}
	if !proven {
		return outOfBudget(len(spans), budget)
	}
	core = r.thin(core)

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

// reducer tries smaller cores within a budget.
type reducer[S any] struct {
	*machine[S]
	spans       []span
	left, trial int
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
	inCore := make([]bool, len(r.spans))
	for _, i := range core {
		inCore[i] = true
	}
	from, to := r.spans[slices.Min(core)].call, r.spans[core[len(core)-1]].ret
	start := r.initial
	var relaxed []span
	for i, sp := range r.spans {
		sp.optional = !inCore[i]
		switch {
		case sp.call > to || sp.optional && sp.readOnly:
		case sp.ret < from && r.anything != nil:
			start = *r.anything // stands for whatever came before the core
		default:
			relaxed = append(relaxed, sp)
		}
	}
	result := r.run(relaxed, start, min(r.trial, r.left))
	r.left -= result.steps + len(r.spans)
	return result.verdict == Fail
}

// withSources adds to a core the writes behind the values that it saw, as far
// as a witness stays short, and sorts it by call.
func withSources(m Model, history []Op, part, core []int) []int {
	const short = 10
	slices.Sort(core)
	witness := slices.Compact(core)
	for n := 0; n < len(witness); n++ {
		reader := &history[witness[n]]
		for _, step := range accesses(history, witness[n]) {
			value, more := step.needs(reader.Return == Pending)
			for more && value != m.Initial && len(witness) < short {
				source, rest := lastSource(history, part, witness[n], step.Key, value)
				if source != none && !slices.Contains(witness, source) {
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
