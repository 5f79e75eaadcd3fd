package main

import (
	"flag"
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var wideSeeds = flag.String("wide", "1..25", "the seeds of TestNoAlarmAtAnySizeOrOption")

// Default seeds keep to small clusters and a few values of each option. Users pin others.
func TestNoAlarmAtAnySizeOrOption(t *testing.T) {
	first, last, err := explore.ParseSeeds(*wideSeeds)
	require.NoError(t, err)
	for _, target := range []*scenario.Target{raft.Target, pbft.Target} {
		t.Run(target.Name, func(t *testing.T) {
			passed, judged := 0, 0
			for seed := first; seed <= last; seed++ {
				g := widely(target, seed)
				s, err := g.Scenario(seed)
				require.NoError(t, err)
				r, err := scenario.Run(target, s, scenario.Probes{})
				require.NoError(t, err)
				command := fmt.Sprintf("simrun run %s --seed %d %s", target.Name, seed, strings.Join(g.Pins.Flags(), " "))
				switch r.Verdict {
				case scenario.Fail:
					t.Errorf("%s: %s\n%s", r.Check(), r.Violation.Message, command)
				case scenario.Unknown:
					t.Logf("unknown: %s\n%s", r.Reason, command)
				default:
					passed++
				}
				if r.Unjudged == "" {
					judged++
				}
			}
			runs := int(last-first) + 1
			t.Logf("of %d runs, %d passed and %d had their liveness judged", runs, passed, judged)
			require.Greater(t, judged, runs/3, "too few runs put progress to the test")
		})
	}
}

// widely returns a generator with size, clients and options pinned anywhere in their legal ranges.
func widely(target *scenario.Target, seed uint64) *explore.Generator {
	r := sim.NewRand(seed, 'w')
	sizes := target.Nodes.OrDefault()
	pins := explore.Pins{Nodes: anyMagnitude(&r, sizes.Min, sizes.Max), Clients: anyMagnitude(&r, 1, sim.MaxClients)}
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
