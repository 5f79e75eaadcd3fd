package linear

import (
	"cmp"
	"math"
	"slices"
)

// staleRead looks, in O(n log n), for the commonest violation where values
// repeat: an operation sees a value although every write of it either came too
// late or had returned before another operation, which left a different value
// and itself returned before the reader was called.
//
// It returns that other operation and the reader, which are a core, or nil,
// which proves nothing. The spans must be sorted by call.
func (p *program) staleRead() []int {
	var byReturn []int
	for i, sp := range p.spans {
		if len(p.ops[sp.op]) != 1 || p.ops[sp.op][0].appends {
			return nil
		}
		if !sp.optional {
			byReturn = append(byReturn, i)
		}
	}
	slices.SortFunc(byReturn, func(a, b int) int { return cmp.Or(cmp.Compare(p.spans[a].ret, p.spans[b].ret), a-b) })
	step := func(i int) *access { return &p.ops[p.spans[i].op][0] }
	leaves := func(i int) cell {
		if step(i).stores {
			return step(i).store
		}
		return step(i).need
	}

	// For each reader, the latest-called operation before it that left another value.
	overwriter := make([]int, len(p.spans))
	latest := none // of those that have returned
	other := none  // the latest of them that leaves a value unlike that of latest
	returned := 0
	for i := range p.spans {
		for ; returned < len(byReturn) && p.spans[byReturn[returned]].ret < p.spans[i].call; returned++ {
			x := byReturn[returned]
			if latest != none && leaves(x) != leaves(latest) {
				other = max(other, min(x, latest))
			}
			latest = max(latest, x)
		}
		overwriter[i] = latest
		if latest != none && leaves(latest) == step(i).need {
			overwriter[i] = other
		}
	}

	lastReturn := slices.Repeat([]int64{math.MinInt64}, len(p.sought)) // of the writes of each value called so far
	called := 0
	for _, i := range byReturn {
		for ; called < len(p.spans) && p.spans[called].call <= p.spans[i].ret; called++ {
			if a := step(called); a.stores && a.store != unread {
				lastReturn[a.store.sought] = max(lastReturn[a.store.sought], p.spans[called].ret)
			}
		}
		a, x := step(i), overwriter[i]
		if a.needs && x != none && lastReturn[a.need.sought] < p.spans[x].call {
			return []int{x, i}
		}
	}
	return nil
}
