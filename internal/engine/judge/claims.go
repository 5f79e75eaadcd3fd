package judge

import (
	"github.com/quorumsim/quorumsim/internal/engine/arena"
)

// A claim is a node's word that a position, such as an index or an epoch, has a value.
type claim struct {
	value      uint64
	step, node int32 // node is 0 if nobody has made the claim
}

// claims keeps the first claim for each position. Positions mostly count up from zero, so those lie in a slice.
type claims struct {
	arena  *arena.Arena[claim]
	dense  []claim
	sparse map[uint64]*claim
}

const maxGap = 1024

// record keeps a claim if it is the first, and returns the earlier one that contradicts it, if any.
func (c *claims) record(position uint64, now claim) *claim { return c.at(position).record(now) }

func (c *claim) record(now claim) *claim {
	if c.node == 0 {
		*c = now
	}
	if c.value == now.value {
		return nil
	}
	return c
}

func (c *claims) at(position uint64) *claim {
	if len(c.sparse) > 0 {
		if first, ok := c.sparse[position]; ok {
			return first
		}
	}
	size := uint64(len(c.dense))
	if position >= size+maxGap {
		if c.sparse == nil {
			c.sparse = map[uint64]*claim{}
		}
		c.sparse[position] = new(claim)
		return c.sparse[position]
	}
	if position >= size {
		c.dense = c.arena.Grow(c.dense, int(position-size)+32)
		c.dense = c.dense[:cap(c.dense)]
	}
	return &c.dense[position]
}
