package sim

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// Forever is a time that never comes.
	Forever time.Duration = math.MaxInt64
	// MaxTime is the longest duration that a file or a flag may state.
	MaxTime = 1000 * time.Hour
)

// ParseDuration reads "150ms", "1.2 s" or "forever". It refuses what is negative or above [MaxTime].
func ParseDuration(s string) (time.Duration, error) {
	plain := strings.ToLower(strings.ReplaceAll(s, " ", ""))
	if plain == "forever" {
		return Forever, nil
	}
	d, err := time.ParseDuration(plain)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a duration such as 150ms or 1.2s", s)
	}
	if d < 0 || d > MaxTime {
		return 0, fmt.Errorf("duration %s is not between 0 and %.0fh", s, MaxTime.Hours())
	}
	return d, nil
}

// FormatDuration writes what [ParseDuration] reads.
func FormatDuration(d time.Duration) string {
	if d == Forever {
		return "forever"
	}
	return strings.Replace(d.String(), "µ", "u", 1)
}

// A Range is the durations from Min to Max, both included.
type Range struct{ Min, Max time.Duration }

// Instant is 0s for a field in which the zero Range means that it is left out, such as the latency of one link.
var Instant = Range{Min: -1, Max: -1}

// String returns "1ms..10ms", or "1ms" if the ends are equal.
func (r Range) String() string {
	if r == Instant {
		return "0s"
	}
	if r.Min == r.Max {
		return FormatDuration(r.Min)
	}
	return FormatDuration(r.Min) + ".." + FormatDuration(r.Max)
}

// MarshalText writes what String does.
func (r Range) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what String writes.
func (r *Range) UnmarshalText(text []byte) error {
	low, high, isRange := strings.Cut(string(text), "..")
	if !isRange {
		high = low
	}
	least, err := ParseDuration(low)
	if err != nil {
		return err
	}
	most, err := ParseDuration(high)
	if err != nil {
		return err
	}
	if least > most || most == Forever {
		return fmt.Errorf("range %s must rise and end, as in 1ms..10ms", text)
	}
	*r = Range{least, most}
	return nil
}

// A Ratio is a probability or a rate, in parts per million, so that no decision needs floating point.
type Ratio int64

// Common ratios.
const (
	Percent Ratio = 10_000
	Always  Ratio = 100 * Percent
	// Never is 0% for a field in which zero means that it is left out, such as the chance of a fault.
	Never Ratio = math.MinInt64
)

// IsChance reports whether r lies between 0% and 100%.
func (r Ratio) IsChance() bool { return r == Never || r >= 0 && r <= Always }

// Of returns that share of d.
func (r Ratio) Of(d time.Duration) time.Duration {
	const whole = time.Duration(Always)
	return d/whole*time.Duration(r) + d%whole*time.Duration(r)/whole
}

// String returns "1.5%".
func (r Ratio) String() string {
	if r == Never {
		return "0%"
	}
	s := big.NewRat(int64(r), int64(Percent)).FloatString(4)
	return strings.TrimSuffix(strings.TrimRight(s, "0"), ".") + "%"
}

// MarshalText writes what String does.
func (r Ratio) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

var percentage = regexp.MustCompile(`^([-+]?(?:\d{1,5}|\d{0,5}\.\d{1,4})) ?%$|^(0)$`)

// UnmarshalText reads what String writes. Without the sign, 0.5 could mean two things, and is refused.
func (r *Ratio) UnmarshalText(text []byte) error {
	m := percentage.FindStringSubmatch(string(text))
	if m == nil {
		return fmt.Errorf("%.40q is not a percentage such as 1%% or 0.25%%", text)
	}
	whole, decimals, _ := strings.Cut(m[1]+m[2], ".")
	millionths, err := strconv.ParseInt(whole+(decimals + "0000")[:4], 10, 64)
	*r = Ratio(millionths)
	return err
}
