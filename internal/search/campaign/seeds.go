package campaign

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/scenario"
)

// ParseSeeds reads "7", or "1..1000" with both ends included.
func ParseSeeds(value string) (first, last uint64, err error) {
	low, high, isRange := strings.Cut(value, "..")
	if !isRange {
		high = low
	}
	first, lowErr := strconv.ParseUint(low, 10, 64)
	last, highErr := strconv.ParseUint(high, 10, 64)
	if lowErr != nil || highErr != nil || first > last || last > scenario.MaxSeed {
		return 0, 0, fmt.Errorf("%q is not a rising range such as 1..1000, within 0..%d", value, uint64(scenario.MaxSeed))
	}
	return first, last, nil
}

// RandomStart returns a first seed for a campaign that names none. It is short enough to type,
// and far enough from the other starts that campaigns seldom overlap.
func RandomStart() uint64 {
	const starts, apart = 1_000_000, 1_000_000
	return rand.Uint64N(starts) * apart
}
