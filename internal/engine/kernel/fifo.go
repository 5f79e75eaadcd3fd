package kernel

import (
	"github.com/quorumsim/quorumsim/internal/engine/arena"
)

// A fifo is a queue that reuses its memory. What pop returns is valid until the next push.
type fifo[T any] struct {
	items []T
	head  int
}

func (f *fifo[T]) len() int  { return len(f.items) - f.head }
func (f *fifo[T]) front() *T { return &f.items[f.head] }
func (f *fifo[T]) reset()    { f.items, f.head = f.items[:0], 0 }

func (f *fifo[T]) pop() *T {
	f.head++
	return &f.items[f.head-1]
}

// push adds an item, which the caller fills in.
func (f *fifo[T]) push(e *Instance) *T {
	switch {
	case f.head > len(f.items)/2:
		f.items, f.head = f.items[:copy(f.items, f.items[f.head:])], 0
	case len(f.items) >= MaxPending:
		panic(errFlood)
	case len(f.items) == cap(f.items):
		f.items = arena.Of[T](&e.sim.arenas).Grow(f.items, 1)
	}
	f.items = f.items[:len(f.items)+1]
	return &f.items[len(f.items)-1]
}
