package pbft

// slabSize is the number of messages that fit a 2 KiB allocation.
const slabSize = 14

// slab hands out values from shared blocks, to spare the allocator. One live value keeps its whole block alive,
// so nothing in a slab may lead back to the same slab: blocks would form a chain that is never freed.
type slab[T any] []T

// take returns n zero values.
func (s *slab[T]) take(n int) []T {
	if len(*s) < n {
		*s = make([]T, n*slabSize)
	}
	values := (*s)[:n:n]
	*s = (*s)[n:]
	return values
}

// empty returns a slice with room for n values.
func (s *slab[T]) empty(n int) []T { return s.take(n)[:0] }

// one returns a zero value.
func (s *slab[T]) one() *T { return &s.take(1)[0] }
