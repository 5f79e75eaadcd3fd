package unruly

import (
	"math/rand/v2"
	"time"
)

func jitterAtRandom(n *node) { n.tellIn(rand.N(time.Millisecond)) }
