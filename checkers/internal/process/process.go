// Package process numbers operations as Jepsen does, so that those of one process never overlap.
package process

import (
	"cmp"
	"slices"
)

// A Span is who performed an operation, and between which stamps.
type Span struct {
	Client       int
	Call, Return int64
}

// Numbers returns the process of each operation. A client keeps its own number until it calls
// while an earlier operation is still open, and then goes on under a fresh one.
func Numbers(spans []Span) []int {
	byCall := make([]int, len(spans))
	fresh := 0
	for i, s := range spans {
		byCall[i] = i
		fresh = max(fresh, s.Client+1)
	}
	slices.SortStableFunc(byCall, func(a, b int) int { return cmp.Compare(spans[a].Call, spans[b].Call) })

	numbers := make([]int, len(spans))
	latest := map[int]int{} // each client's latest operation
	for _, i := range byCall {
		s := spans[i]
		before, known := latest[s.Client]
		switch {
		case !known && s.Client >= 0:
			numbers[i] = s.Client
		case known && spans[before].Return < s.Call:
			numbers[i] = numbers[before]
		default:
			numbers[i] = fresh
			fresh++
		}
		latest[s.Client] = i
	}
	return numbers
}
