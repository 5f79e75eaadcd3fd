// Package arena recycles the memory of one run for the next.
package arena

import (
	"slices"
	"unsafe"
)

// An Arena hands out zeroed values that live until the run ends, when their memory goes to the next run.
// It is for speed alone: short runs otherwise spend a third of their time on allocating and collecting.
// Nothing that outlives the run may point into it. What a long run needs beyond the arena comes from the heap.
type Arena[T any] struct {
	block  []T // kept from run to run
	slab   []T // the block, or what came from the heap when that ran out
	used   int // of the slab
	wanted int // by this run
}

const (
	maxArenaBytes = 256 << 10
	slabLength    = 16
)

// A Pool is the arenas of one simulation, one for each type. Its zero value is ready for use.
type Pool struct{ arenas []interface{ recycle() } }

// Of returns a pool's arena for a type. Keep it, for finding it takes a short search.
func Of[T any](p *Pool) *Arena[T] {
	for i, other := range p.arenas {
		a, ok := other.(*Arena[T])
		if !ok {
			continue
		}
		if i > 0 { // Those that are asked for most move to the front.
			p.arenas[i-1], p.arenas[i] = a, p.arenas[i-1]
		}
		return a
	}
	a := new(Arena[T])
	p.arenas = append(p.arenas, a)
	return a
}

// Recycle takes back every value that the pool's arenas have handed out.
func (p *Pool) Recycle() {
	for _, a := range p.arenas {
		a.recycle()
	}
}

// New returns a pointer to a zero value.
func (a *Arena[T]) New() *T { return &a.Make(1)[0] }

// Make returns a slice of n zero values.
func (a *Arena[T]) Make(n int) []T {
	a.wanted += n
	if n > len(a.slab)-a.used {
		a.slab, a.used = make([]T, max(n, min(slabLength, a.limit()/64))), 0
	}
	a.used += n
	return a.slab[a.used-n : a.used : a.used]
}

// Grow is [slices.Grow] within the arena.
func (a *Arena[T]) Grow(values []T, n int) []T {
	if len(values)+n <= cap(values) {
		return values
	}
	if a.wanted > a.limit() {
		return slices.Grow(values, n)
	}
	return append(a.Make(max(2*len(values)+n, slabLength))[:0], values...)
}

func (a *Arena[T]) limit() int { return maxArenaBytes / max(int(unsafe.Sizeof(*new(T))), 1) }

func (a *Arena[T]) recycle() {
	if limit := a.limit(); a.wanted > len(a.block) && len(a.block) < limit {
		a.block = make([]T, min(2*a.wanted, limit))
	} else {
		clear(a.block[:min(a.wanted, len(a.block))])
	}
	a.slab, a.used, a.wanted = a.block, 0, 0
}
