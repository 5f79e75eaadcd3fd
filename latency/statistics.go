package latency

import (
	"fmt"
	"math"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// An Estimate is a statistic with its 95% confidence interval. What depends on a trial that did not finish is
// [sim.Forever], so that no bound on it holds by accident. So is High where there are too few trials to give one.
type Estimate struct {
	Value, Low, High time.Duration
	// AtLeast is Value with every unfinished trial counted at the limit.
	AtLeast time.Duration
}

// A Summary is the statistics of a series.
type Summary struct {
	Trials, Unfinished       int
	Mean, P50, P95, P99, Max Estimate
	Epochs                   float64 // the mean number of terms or views, in the trials that lost a leader
}

// Summary returns the statistics of a series that has at least one trial.
func (s *Series) Summary() Summary {
	times, n := s.Times(), len(s.Trials)
	var epochs uint64
	for _, t := range s.Trials {
		epochs += t.Epochs
	}
	lostLeader := n - s.Count(Unsteady)
	return Summary{
		Trials:     n,
		Unfinished: n - len(times),
		Mean:       s.mean(times),
		P50:        s.quantile(times, 0.5),
		P95:        s.quantile(times, 0.95),
		P99:        s.quantile(times, 0.99),
		Max:        s.quantile(times, 1),
		Epochs:     float64(epochs) / float64(max(lostLeader, 1)),
	}
}

// Quantile returns the least time within which a share of the trials, from 0 to 1, finished.
// It is [sim.Forever] if fewer did. Any other share panics.
func (s *Series) Quantile(share float64) time.Duration {
	if share < 0 || share > 1 || math.IsNaN(share) {
		panic(fmt.Sprintf("latency: Quantile(%v): a share is from 0 to 1; the 99th percentile is Quantile(0.99)", share))
	}
	return s.quantile(s.Times(), share).Value
}

// quantile takes the nearest rank. Its interval is a pair of order statistics, which assumes no distribution.
func (s *Series) quantile(times []time.Duration, share float64) Estimate {
	ranked := func(rank int) time.Duration {
		switch {
		case rank < 1:
			return 0
		case rank > len(times):
			return sim.Forever
		}
		return times[rank-1]
	}
	n := len(s.Trials)
	const roundingError = 1e-9 // so that 0.07 of 100 is rank 7, and not 8
	rank := int(math.Ceil(share*float64(n) - roundingError))
	value := ranked(max(rank, 1))
	low, high := binomialRanks(n, share)
	return Estimate{Value: value, Low: min(ranked(low), s.Setup.Limit), High: ranked(high), AtLeast: min(value, s.Setup.Limit)}
}

// tail is the chance that is left out at each end of a 95% interval.
const tail = 0.025

// binomialRanks returns the ranks, among n sorted samples, that a quantile lies below and above with a chance
// of at most tail each. They may be 0 and n+1.
func binomialRanks(n int, share float64) (low, high int) {
	switch {
	case share <= 0:
		return 0, 1
	case share >= 1:
		return n, n + 1
	}
	logFactorial := func(k int) float64 {
		value, _ := math.Lgamma(float64(k + 1))
		return value
	}
	// Chances further below the middle than this many standard deviations, and as many ranks, are too small to add up.
	const negligible = 12
	middle := float64(n) * share
	deviation := math.Sqrt(middle * (1 - share))
	low = max(int(middle-negligible*deviation)-negligible, 0)
	below := 0.0 // the chance that at most k samples lie below the quantile
	for k := low; k < n; k++ {
		logWays := logFactorial(n) - logFactorial(k) - logFactorial(n-k)
		below += math.Exp(logWays + float64(k)*math.Log(share) + float64(n-k)*math.Log1p(-share))
		if below <= tail {
			low = k + 1
		} else if below >= 1-tail {
			return low, k + 1
		}
	}
	return low, n + 1
}

// The mean's interval is the normal one, which needs some trials before it can be trusted.
const (
	leastForNormal = 30
	normalWidth    = 1.96 // standard errors on each side, for 95%
)

func (s *Series) mean(times []time.Duration) Estimate {
	n, unfinished := float64(len(s.Trials)), float64(len(s.Trials)-len(times))
	limit := float64(s.Setup.Limit)
	sum := unfinished * limit
	for _, t := range times {
		sum += float64(t)
	}
	mean := sum / n
	squares := unfinished * (limit - mean) * (limit - mean)
	for _, t := range times {
		squares += (float64(t) - mean) * (float64(t) - mean)
	}
	e := Estimate{Value: time.Duration(mean), High: sim.Forever, AtLeast: time.Duration(mean)}
	if n >= leastForNormal {
		reach := time.Duration(normalWidth * math.Sqrt(squares/(n-1)/n))
		e.Low, e.High = max(e.Value-reach, 0), e.Value+reach
	}
	if unfinished > 0 {
		e.Value, e.High = sim.Forever, sim.Forever
	}
	return e
}
