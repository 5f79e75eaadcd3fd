package latency_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

const ms = time.Millisecond

func exactly(d time.Duration) sim.Range { return sim.Range{Min: d, Max: d} }

func measure(t *testing.T, target *scenario.Target, s latency.Setup, trials int) *latency.Series {
	t.Helper()
	series, err := latency.Measure(target, s, trials)
	require.NoError(t, err)
	return series
}

func TestFigure16(t *testing.T) {
	planned, err := latency.Plan(latency.Study{
		Targets: []*scenario.Target{raft.Target}, Preset: "raft-figure-16", Settings: map[string]string{"limit": "11s"},
	})
	require.NoError(t, err)
	require.Len(t, planned, 10)
	for _, p := range planned {
		i := slices.IndexFunc(p.Source.Published, func(q scenario.Quantile) bool { return q.Share == 50*sim.Percent })
		median := measure(t, raft.Target, p.Setup, p.Source.Trials/2).Quantile(0.5)
		switch ratio := float64(median) / float64(p.Source.Published[i].Time); p.Name {
		case "150-150":
			require.Greater(t, median, 10*time.Second)
		case "150-151":
			require.True(t, ratio > 0.5 && ratio < 2, "150-151 takes %s", median)
		case "150-155":
			require.InDelta(t, 1, ratio, 0.5, p.Name)
		default:
			require.InDelta(t, 1, ratio, 0.1, p.Name)
		}
	}
}

func TestFigure16LetsOnlyTheTwoLongestLogsWin(t *testing.T) {
	planned, err := latency.Plan(latency.Study{Targets: []*scenario.Target{raft.Target}, Preset: "raft-figure-16"})
	require.NoError(t, err)
	e, err := latency.NewExperiment(raft.Target, planned[5].Setup)
	require.NoError(t, err)
	wins := make([]int, 4) // by the winner's place among the followers
	for seed := range uint64(60) {
		s, err := e.Scenario(seed)
		require.NoError(t, err)
		var leaders []sim.ID
		_, err = inspect.Run(raft.Target, s, inspect.Hooks{Observe: func(e *kernel.Instance, o *trace.Observation) {
			if o.Kind == trace.Leads {
				leaders = append(leaders, e.ID())
			}
		}})
		require.NoError(t, err)
		followers := slices.Collect((sim.FirstNodes(5) &^ s.Faults[len(s.Faults)-1].Node.Named()).All())
		wins[slices.Index(followers, leaders[len(leaders)-1])]++
	}
	require.Equal(t, []int{0, 0}, wins[:2])
	require.Greater(t, min(wins[2], wins[3]), 15)
}

func TestViewChangeTakesWhatTheBackoffPredicts(t *testing.T) {
	const timeout, delay = 100 * ms, 2 * ms
	for faulty := 1; faulty <= 3; faulty++ {
		// The client waits a time-out for the primary, and then writes to all. The backups wait a time-out, and twice as
		// long for each further primary, and each wait ends with a round of view changes. Then the new view arrives.
		want := timeout + delay
		for view := range faulty {
			want += timeout<<view + delay
		}
		want += delay
		for _, fault := range []latency.Fault{latency.Crash, latency.Silent, latency.Equivocate} {
			series := measure(t, pbft.Target, latency.Setup{Nodes: 10, Down: faulty, Fault: fault, Network: exactly(delay)}, 5)
			for _, trial := range series.Trials {
				// An equivocating primary starts its view, which takes one more delay.
				require.InDelta(t, want, trial.Took, float64(time.Duration(faulty-1)*delay+10*time.Microsecond), "%d %s", faulty, fault)
				require.Equal(t, uint64(faulty), trial.Epochs)
				if fault != latency.Equivocate {
					require.Equal(t, want, trial.Took.Round(ms), "%d %s", faulty, fault)
				}
			}
		}
	}
}

// With a long range of timeouts, split votes are rare, and the time is known: the first of s survivors times out
// 1/(s+1) of the way into the range, counted from a heartbeat that left half an interval before the crash.
// That heartbeat, the request, the vote and the new leader's first message take one delay each.
func TestRaftOnAWideAreaTakesWhatItsTimersPredict(t *testing.T) {
	const least, spread, heartbeat, delay = 10 * time.Second, 10 * time.Second, 5 * time.Second, 35 * ms
	for down := 1; down <= 2; down++ {
		series := measure(t, raft.Target, latency.Setup{
			Nodes: 5, Down: down, Network: sim.Range{Min: 30 * ms, Max: 40 * ms},
			Options: map[string]string{"election-timeout": "10s..20s", "heartbeat": "5s"},
		}, 1000)
		series.Trials = slices.DeleteFunc(series.Trials, func(trial latency.Trial) bool { return trial.Epochs > 1 })
		require.Greater(t, len(series.Trials), 950)
		want := least + spread/time.Duration(5-down+1) - heartbeat/2 + 4*delay
		require.InEpsilon(t, want, series.Summary().Mean.Value, 0.02)
	}
}

// The fault must fall evenly over the heartbeat interval, also on a target that does not declare the interval.
func TestTheFaultFallsEvenlyBetweenHeartbeats(t *testing.T) {
	undeclared := *raft.Target
	undeclared.Setup = func(c *scenario.Config) (scenario.System, error) {
		system, err := raft.Target.Setup(c)
		system.Heartbeat = 0
		return system, err
	}
	for _, target := range []*scenario.Target{raft.Target, &undeclared} {
		const heartbeat, trials = 65 * ms, 600
		e, err := latency.NewExperiment(target, latency.Setup{Options: map[string]string{"heartbeat": "65ms"}})
		require.NoError(t, err)
		var quarters [4]int
		for seed := range uint64(trials) {
			s, err := e.Scenario(seed)
			require.NoError(t, err)
			var led time.Duration
			fault := s.Faults[len(s.Faults)-1].At
			x, err := inspect.Start(target, s, inspect.Hooks{Observe: func(e *kernel.Instance, o *trace.Observation) {
				if o.Kind == trace.Leads {
					led = e.Now()
				}
			}})
			require.NoError(t, err)
			x.Advance(fault)
			x.Abandon()
			quarters[(fault-led)%heartbeat*4/heartbeat]++
		}
		for _, count := range quarters {
			require.InDelta(t, trials/4, count, trials/16, "%v", quarters)
		}
	}
}

// The clock must stop where a trace shows the last survivor receive the new leader's first append,
// though requests for votes overtake and trail it on this network.
func TestTheClockStopsWhenAllHaveHeardTheLeader(t *testing.T) {
	e, err := latency.NewExperiment(raft.Target, latency.Setup{
		Nodes: 7, Network: sim.Range{Min: ms, Max: 30 * ms}, Options: map[string]string{"election-timeout": "3s..9s", "heartbeat": "1s"},
	})
	require.NoError(t, err)
	for seed := range uint64(100) {
		trial, err := e.Trial(seed)
		require.NoError(t, err)
		s, err := e.Scenario(seed)
		require.NoError(t, err)
		var x *scenario.Execution
		var lastFollowed time.Duration
		x, err = inspect.Start(raft.Target, s, inspect.Hooks{Observe: func(_ *kernel.Instance, o *trace.Observation) {
			if o.Kind == trace.Marks && inspect.Kernel(x).Text(o.Name) == "follows" {
				lastFollowed = x.Now()
			}
		}})
		require.NoError(t, err)
		require.Equal(t, s.Recorded, x.Finish().Record())
		if trial.Epochs == 1 {
			require.Equal(t, lastFollowed, trial.At+trial.Took, "seed %d", seed)
		}
	}
}

func TestEveryFaultAndEnd(t *testing.T) {
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		for _, fault := range []latency.Fault{latency.Crash, latency.Isolate, latency.Pause, latency.Silent} {
			t.Run(fmt.Sprint(target.Name, " ", fault), func(t *testing.T) {
				heard := measure(t, target, latency.Setup{Fault: fault}, 30).Summary()
				served := measure(t, target, latency.Setup{Fault: fault, Until: latency.Served}, 30).Summary()
				require.Zero(t, heard.Unfinished+served.Unfinished)
				require.GreaterOrEqual(t, heard.Epochs, 1.0)
				require.Greater(t, served.Mean.Value, heard.Mean.Value)
			})
		}
	}
}

func TestWithoutAQuorumNoTrialFinishes(t *testing.T) {
	series := measure(t, raft.Target, latency.Setup{Nodes: 5, Down: 3, Limit: time.Second}, 10)
	require.Equal(t, 10, series.Count(latency.Unfinished))
	require.Equal(t, time.Second, series.Slowest().Took)
	require.Equal(t, sim.Forever, series.Quantile(0.01))
}

type idle struct{}

func (idle) Receive(sim.ID, any) {}
func (idle) Timer(int)           {}

func targetOf(start func(*sim.Env)) *scenario.Target {
	return &scenario.Target{Name: "toy", Setup: func(*scenario.Config) (scenario.System, error) {
		return scenario.System{Timeout: 10 * ms, Start: func(e *sim.Env) sim.Node {
			start(e)
			return idle{}
		}}, nil
	}}
}

func TestATargetThatReportsNoLeaderIsUnsteady(t *testing.T) {
	series := measure(t, targetOf(func(*sim.Env) {}), latency.Setup{}, 3)
	require.Equal(t, 3, series.Count(latency.Unsteady))
	require.Equal(t, 3, series.Summary().Unfinished)
}

func TestChecksStayOn(t *testing.T) {
	series, err := latency.Measure(targetOf(func(e *sim.Env) { e.Leads(1) }), latency.Setup{}, 3)
	require.ErrorContains(t, err, "seed 1 fails election-safety")
	require.Equal(t, latency.Failed, series.Slowest().Outcome)

	_, err = latency.Measure(targetOf(func(*sim.Env) { panic(errors.New("no luck")) }), latency.Setup{}, 3)
	require.ErrorContains(t, err, "no luck")
}

func BenchmarkTrial(b *testing.B) {
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		b.Run(target.Name, func(b *testing.B) {
			e, err := latency.NewExperiment(target, latency.Setup{Nodes: 5})
			require.NoError(b, err)
			for seed := uint64(0); b.Loop(); seed++ {
				if _, err := e.Trial(seed); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
