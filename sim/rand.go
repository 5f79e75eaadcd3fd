package sim

import (
	"encoding/binary"
	"math/bits"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/mix"
)

// A Rand is a random stream (SplitMix64) that is the same on every machine. It is a math/rand/v2 Source.
type Rand struct{ state uint64 }

// NewRand returns the stream that a seed and some keys name. Streams with other keys are independent of it.
func NewRand(seed uint64, keys ...uint64) Rand {
	state := mix.Scramble(seed + mix.Golden)
	for _, key := range keys {
		state = Mix(state, key)
	}
	return Rand{state}
}

// Uint64 returns the next 64 bits.
func (r *Rand) Uint64() uint64 {
	r.state += mix.Golden
	return mix.Scramble(r.state)
}

// Uint64N returns a number in [0, n), or 0 if n is 0.
func (r *Rand) Uint64N(n uint64) uint64 {
	high, _ := bits.Mul64(r.Uint64(), n)
	return high
}

// IntN returns a number in [0, n), or 0 if n is not positive.
func (r *Rand) IntN(n int) int { return int(r.Uint64N(uint64(max(n, 0)))) }

// Chance reports true with probability p.
func (r *Rand) Chance(p Ratio) bool { return Ratio(r.Uint64N(uint64(Always))) < p }

// OneIn reports true once in n calls.
func (r *Rand) OneIn(n int) bool { return r.IntN(n) == 0 }

// Between returns a duration in [low, high], a whole number of microseconds above low.
func (r *Rand) Between(low, high time.Duration) time.Duration {
	return low + time.Duration(r.Uint64N(uint64(max(high-low, 0))/1000+1))*time.Microsecond
}

// Pick returns one of the choices. Repeat a choice to make it likelier.
func Pick[T any](r *Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Mix folds a value into a hash. It is fast, not cryptographic.
func Mix(hash, value uint64) uint64 {
	z := (hash ^ value + mix.Golden) * 0xbf58476d1ce4e5b9
	return (z ^ z>>32 + hash) * 0x94d049bb133111eb
}

// Hash returns a digest of data that is the same on every machine. It is fast, not cryptographic.
func Hash(data []byte) uint64 {
	hash := uint64(len(data)) * mix.Golden
	for ; len(data) >= 8; data = data[8:] {
		hash = Mix(hash, binary.LittleEndian.Uint64(data))
	}
	var tail uint64
	for _, b := range data {
		tail = tail<<8 | uint64(b)
	}
	return Mix(hash, tail)
}
