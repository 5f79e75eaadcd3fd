package sim

import "github.com/quorumsim/quorumsim/internal/engine/arena"

// An Arena hands out zeroed values that live until the run ends, when their memory goes to the next run.
// It is for speed alone: short runs otherwise spend a third of their time on allocating and collecting.
// Nothing that outlives the run may point into it.
type Arena[T any] struct{ values *arena.Arena[T] }

// ArenaOf returns the run's arena for a type. Keep it, for finding it takes a short search.
func ArenaOf[T any](e *Env) Arena[T] { return Arena[T]{arena.Of[T](e.binding().Arenas)} }

// New returns a pointer to a zero value.
func (a Arena[T]) New() *T { return a.values.New() }

// Make returns a slice of n zero values.
func (a Arena[T]) Make(n int) []T { return a.values.Make(n) }
