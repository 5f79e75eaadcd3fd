package generate

import (
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/sim"
)

// A choice is values to pick one from. A value that is listed twice is twice as likely.
type choice[T any] []T

func (c choice[T]) pick(r *sim.Rand) T { return sim.Pick(r, c...) }

// weights say how likely each number is: weights{1: 3, 5: 1} is 1 in three draws of four, and otherwise 5.
type weights map[int]int

func oneOf(w weights) (c choice[int]) {
	for _, number := range slices.Sorted(maps.Keys(w)) {
		c = append(c, slices.Repeat([]int{number}, w[number])...)
	}
	return c
}

// A chance is so many times in so many draws. The zero chance never comes up, and takes nothing from the stream.
type chance struct{ times, in int }

func oneIn(draws int) chance { return chance{times: 1, in: draws} }

func (c chance) comesUp(r *sim.Rand) bool { return c.times > 0 && r.IntN(c.in) < c.times }

func percent(n int) sim.Ratio { return sim.Ratio(n) * sim.Percent }
