package linear

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// explainCore turns the core that a search found into a witness, and gives a plainer reason where there is one.
func explainCore(m Model, history []Op, part []int, found Result) Result {
	miscount := miscountedLock(m, history, part, found.Witness)
	if miscount != "" {
		found.Reason = miscount
		return found
	}
	for _, i := range found.Witness {
		value, needs := history[i].needs(false)
		if !needs || value == m.Initial || len(found.Witness) > short {
			continue
		}
		source, _ := lastSource(history, part, i, history[i].Key, value)
		if source == none {
			return Result{Verdict: Fail, Witness: []int{i}, Reason: fmt.Sprintf(impossible, m.cited(history, i))}
		}
	}
	found.Witness = withSources(m, history, part, found.Witness)
	return found
}

// withSources adds to a core the writes behind the values that it saw, as far
// as a witness stays short, and sorts it by call.
func withSources(m Model, history []Op, part, core []int) []int {
	slices.Sort(core)
	witness := slices.Compact(core)
	inCore := len(witness)
	end := int64(math.MinInt64) // the core's last return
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
				if source != none && !slices.Contains(witness, source) && (n < inCore || history[source].Call <= end) {
					witness = append(witness, source)
				}
				value = rest
				more = rest != ""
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
	isBetter := func(i int) bool {
		if source == none {
			return true
		}
		later := history[i].Call > history[source].Call
		earlier := history[i].Call < history[source].Call
		return later && inTime(i) || earlier && !inTime(source)
	}
	for _, i := range part {
		steps := accesses(history, i)
		for j := range steps {
			written, writes := steps[j].writes(history[i].Return == Pending)
			if !writes || i == reader || steps[j].Key != key {
				continue
			}
			before, ends := strings.CutSuffix(value, written)
			appends := steps[j].Kind == Append && written != ""
			if ends && (before == "" || appends) && isBetter(i) {
				source, rest = i, before
			}
		}
	}
	return source, rest
}
