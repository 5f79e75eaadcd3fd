package latency_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/failover"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/sim"
)

// ramp has trials of 1 ms, 2 ms and so on, and then some that reach a limit of one second.
func ramp(finished, unfinished int) *latency.Series {
	s := &latency.Series{Setup: latency.Setup{Limit: time.Second}}
	for i := range finished {
		s.Trials = append(s.Trials, latency.Trial{Outcome: latency.Finished, Took: time.Duration(finished-i) * ms})
	}
	for range unfinished {
		s.Trials = append(s.Trials, latency.Trial{Outcome: latency.Unfinished, Took: time.Second})
	}
	return s
}

func TestSummary(t *testing.T) {
	s := ramp(100, 0).Summary()
	// Tables of the sign test give ranks 40 and 61 for the median of 100.
	require.Equal(t, latency.Estimate{Value: 50 * ms, Low: 40 * ms, High: 61 * ms, AtLeast: 50 * ms}, s.P50)
	require.Equal(t, latency.Estimate{Value: 95 * ms, Low: 90 * ms, High: 100 * ms, AtLeast: 95 * ms}, s.P95)
	require.Equal(t, latency.Estimate{Value: 99 * ms, Low: 97 * ms, High: sim.Forever, AtLeast: 99 * ms}, s.P99)
	require.Equal(t, 100*ms, s.Max.Value)
	require.Equal(t, 50500*time.Microsecond, s.Mean.Value)
	require.InDelta(t, 1.96*2.9011, failover.Milliseconds(s.Mean.High-s.Mean.Value), 0.002)

	large := ramp(900, 100_000-900)
	require.Equal(t, 700*ms, large.Quantile(0.007))

	one := ramp(1, 0).Summary()
	require.Equal(t, latency.Estimate{Value: ms, High: sim.Forever, AtLeast: ms}, one.P50)
	require.Equal(t, one.P50, one.Mean)
}

func TestUnfinishedTrialsRankAboveAll(t *testing.T) {
	s := ramp(96, 4).Summary()
	require.Equal(t, 4, s.Unfinished)
	require.Equal(t, 50*ms, s.P50.Value)
	require.Equal(t, latency.Estimate{Value: 95 * ms, Low: 90 * ms, High: sim.Forever, AtLeast: 95 * ms}, s.P95)
	require.Equal(t, latency.Estimate{Value: sim.Forever, Low: time.Second, High: sim.Forever, AtLeast: time.Second}, s.P99)
	require.Equal(t, sim.Forever, s.Mean.Value)
	require.Equal(t, (96*97/2+4000)*ms/100, s.Mean.AtLeast)
}

func TestCSVKeepsNamesText(t *testing.T) {
	s := ramp(1, 1)
	s.Name = "=a,b"
	var out strings.Builder
	require.NoError(t, failover.WriteCSV(&out, s))
	require.Equal(t, "series,seed,outcome,latency_ms,epochs,fault_at_ms\n"+
		"\"'=a,b\",0,finished,1.000,0,0.000\n\"'=a,b\",0,unfinished,1000.000,0,0.000\n", out.String())
}

func TestQuantileRefusesAPercentage(t *testing.T) {
	s := ramp(100, 0)
	require.Equal(t, 100*ms, s.Quantile(1))
	const complaint = "latency: Quantile(99): a share is from 0 to 1; the 99th percentile is Quantile(0.99)"
	require.PanicsWithValue(t, complaint, func() { s.Quantile(99) })
	require.Panics(t, func() { s.Quantile(-0.5) })
}
