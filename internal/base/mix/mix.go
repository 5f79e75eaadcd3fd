// Package mix has the two pieces of SplitMix64 that random streams and fingerprints share.
package mix

// Golden is an odd number whose bits look random: 2^64 divided by the golden ratio.
const Golden = 0x9e3779b97f4a7c15

// Scramble makes every bit of the result depend on every bit of z.
func Scramble(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
