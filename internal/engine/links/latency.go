package links

import (
	"math/bits"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// The shapes, in the order of [network.Distributions].
const (
	uniform = iota
	normal
	exponential
)

// latency maps 64 random bits to a duration in r, in whole microseconds and with integers only.
func latency(shape int, r sim.Range, random uint64) time.Duration {
	switch shape {
	case normal: // the mean of four uniform draws
		random = (random&0xffff + random>>16&0xffff + random>>32&0xffff + random>>48) << 46
	case exponential: // each eighth of the range is half as likely as the one before
		random = uint64(min(bits.TrailingZeros64(random), 7))<<61 | random>>3
	}
	steps, _ := bits.Mul64(random, uint64(r.Max-r.Min)/1000+1)
	return r.Min + time.Duration(steps)*time.Microsecond
}
