package main

import (
	"flag"
	"math/bits"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/campaign"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var wideSeeds = flag.String("wide", "", "run the tests for false alarms on the seeds A..B, with clusters of any size")

// seedsOr returns the seeds that the flag asks for, or else so many.
func seedsOr(t *testing.T, usual uint64) (first, last uint64) {
	if *wideSeeds == "" {
		return 1, usual
	}
	first, last, err := campaign.ParseSeeds(*wideSeeds)
	require.NoError(t, err)
	return first, last
}

// demandNoAlarm runs the scenario of each seed on each sound target.
func demandNoAlarm(t *testing.T, usual uint64, draw func(*scenario.Target, uint64) *scenario.Scenario) {
	first, last := seedsOr(t, usual)
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		t.Run(target.Name, func(t *testing.T) {
			verdicts, judged := map[scenario.Verdict]int{}, 0
			for seed := first; seed <= last; seed++ {
				s := draw(target, seed)
				r, err := scenario.Run(target, s, scenario.Probes{})
				require.NoError(t, err)
				if r.Verdict == scenario.Fail {
					t.Errorf("%s: %s\n%s", r.Check(), r.Violation.Message, scenario.Marshal(target, s))
				}
				verdicts[r.Verdict]++
				if r.Unjudged == "" {
					judged++
				}
			}
			t.Logf("verdicts: %v; liveness was judged in %d", verdicts, judged)
			require.Greater(t, judged, int(last-first)/4, "too few runs put progress to the test")
		})
	}
}

// Default seeds keep to small clusters and a few values of each option. Users pin others.
func TestNoAlarmAtAnySizeOrOption(t *testing.T) {
	demandNoAlarm(t, 40, func(target *scenario.Target, seed uint64) *scenario.Scenario {
		s, err := widely(target, seed).Scenario(seed)
		require.NoError(t, err)
		return s
	})
}

// Seeds keep well inside the fault model. People write scenarios at its edge, and beyond what it promises of progress.
func TestNoAlarmOnScenariosByHand(t *testing.T) {
	demandNoAlarm(t, 300, func(target *scenario.Target, seed uint64) *scenario.Scenario {
		g, err := explore.NewGenerator(target, explore.Pins{})
		require.NoError(t, err)
		s, err := g.Scenario(seed)
		require.NoError(t, err)
		model, err := target.Model(s)
		require.NoError(t, err)
		r := sim.NewRand(seed, 'h')
		for range 1 + r.IntN(3) {
			edit(&r, s, model.Timeout)
		}
		return s
	})
}

// edit changes one thing in a scenario, as far as a person might.
func edit(r *sim.Rand, s *scenario.Scenario, timeout time.Duration) {
	upTo := func(most time.Duration) time.Duration {
		return time.Duration(anyMagnitude(r, 1, int(most/time.Microsecond))) * time.Microsecond
	}
	someRange := func(most time.Duration) sim.Range {
		slowest := r.Between(0, most)
		return sim.Range{Min: sim.Pick(r, 0, slowest/2, slowest).Truncate(time.Microsecond), Max: slowest}
	}
	switch r.IntN(11) {
	case 0:
		s.Network.Latency = someRange(timeout * 6 / 10)
	case 1:
		s.Disk.Sync = someRange(timeout * 6 / 10)
	case 2:
		s.Workload.Timeout = timeout/100 + upTo(20*timeout)
	case 3:
		s.Workload.Think, s.Workload.Operations = sim.Range{}, 2000
	case 4:
		s.Network.DelayBy.Max = upTo(200 * timeout)
		*sim.Pick(r, &s.Network.Loss, &s.Network.Duplicate, &s.Network.Delay) = sim.Ratio(r.IntN(101)) * sim.Percent
	case 5:
		s.Faults = append(s.Faults, faults.Fault{
			Do: sim.Pick(r, "delay", "duplicate"), By: r.Between(time.Microsecond, timeout/2), For: sim.Forever,
			When: sim.Pick(r, "", "commits"),
		})
	case 6:
		s.Faults = append(s.Faults, faults.Fault{Do: "slow-disk", Node: faults.All, By: upTo(timeout / 2), For: sim.Forever})
	case 7:
		rate := sim.Pick[sim.Ratio](r, -5, 5) * sim.Percent
		node := sim.Pick(r, faults.Leader, faults.Follower)
		s.Faults = append(s.Faults, faults.Fault{Do: "drift", Node: node, Rate: rate, For: sim.Forever})
	case 8:
		s.Calm *= 8
		fallthrough
	default:
		if i := r.IntN(len(s.Faults)); i < len(s.Faults) && (s.Faults[i].For != 0 || s.Faults[i].Rate != 0) {
			s.Faults[i].For = sim.Pick(r, sim.Forever, s.Calm)
		}
	}
}

// widely returns a generator with size, clients and options pinned anywhere in their legal ranges.
func widely(target *scenario.Target, seed uint64) *explore.Generator {
	r := sim.NewRand(seed, 'w')
	sizes := target.Nodes.OrDefault()
	pins := explore.Pins{Nodes: anyMagnitude(&r, sizes.Min, sizes.Max), Clients: anyMagnitude(&r, 1, sim.MaxClients)}
	if *wideSeeds == "" { // One run of the largest takes a minute.
		pins.Clients = min(pins.Clients, 1+4000/(pins.Nodes*pins.Nodes))
	}
	for {
		pins.Options = map[string]string{}
		scale := time.Duration(anyMagnitude(&r, 10, int(time.Hour/time.Microsecond))) * time.Microsecond
		for _, o := range target.Options {
			pins.Options[o.Name] = anyValue(&r, &o, scale)
		}
		if g, err := explore.NewGenerator(target, pins); err == nil {
			return g
		}
	}
}

// anyMagnitude returns a number from least to most, with each doubling as likely as the next.
func anyMagnitude(r *sim.Rand, least, most int) int {
	span := uint64(most-least) + 1
	above := r.Uint64N(1 << r.IntN(bits.Len64(span)+1))
	return least + int(min(above, span-1))
}

// anyValue leaves out only the choices that a target calls unsafe, by not drawing them.
// Times lie around one scale, which is itself drawn, since few others would be accepted together.
func anyValue(r *sim.Rand, o *scenario.Option, scale time.Duration) string {
	const million = 1_000_000
	switch o.Type {
	case scenario.Int:
		most := o.Max
		if most == 0 {
			most = million
		}
		return strconv.Itoa(anyMagnitude(r, o.Min, most))
	case scenario.Duration:
		return sim.FormatDuration(sim.Ratio(anyMagnitude(r, 0, 4*million/1000) * 1000).Of(scale).Truncate(time.Microsecond))
	case scenario.Range:
		spread := sim.Ratio(r.IntN(4*million)) >> r.IntN(4)
		return sim.Range{Min: scale, Max: scale + spread.Of(scale).Truncate(time.Microsecond)}.String()
	case scenario.Ratio:
		return (sim.Ratio(anyMagnitude(r, 1, 10_000)) * sim.Percent).String()
	}
	if len(o.Draw) == 0 {
		return o.Default
	}
	return sim.Pick(r, o.Draw...)
}
