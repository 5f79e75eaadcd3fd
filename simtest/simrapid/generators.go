package simrapid

import (
	"maps"
	"math/bits"
	"slices"
	"sync/atomic"

	"pgregory.net/rapid"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/search/shrink"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Scenarios generates whole scenarios, with their operations listed. The pins stay as they are, also in shrinking.
// A client chooses its operations by what it has seen, so the generator runs each scenario once to list them.
func Scenarios(target *scenario.Target, pins explore.Pins) *rapid.Generator[*scenario.Scenario] {
	return fromSeeds(target, pins, withOperations, func(t *rapid.T, s *scenario.Scenario) *scenario.Scenario {
		if !keep(t) {
			n := &s.Network
			n.Loss, n.Duplicate, n.Delay = 0, 0, 0
			n.DelayBy = sim.Range{}
			n.Links = nil
		}
		for _, o := range target.Options {
			_, drawn := s.Options[o.Name]
			if drawn && !s.Pins(o.Name) && !keep(t) {
				resetOption(target, s, &o)
			}
		}
		s.Faults = thin(t, s.Faults)
		s.Workload.List = thin(t, prefix(t, s.Workload.List))
		return s
	})
}

// Faults generates plans for a scenario's cluster and options, of the kinds that it promises to survive.
// Kinds, if given, are as for simrun fuzz --faults.
func Faults(target *scenario.Target, base *scenario.Scenario, kinds ...string) *rapid.Generator[[]faults.Fault] {
	pins := pinsOf(target, base)
	pins.Faults = kinds
	misfits := func(f faults.Fault) bool {
		with := *base
		with.Faults = []faults.Fault{f}
		with.Workload.List = nil
		return target.Validate(&with) != nil
	}
	return fromSeeds(target, pins, withoutOperations, func(t *rapid.T, s *scenario.Scenario) []faults.Fault {
		// The seed may have drawn spares or Byzantine nodes that the base does not have.
		return thin(t, slices.DeleteFunc(s.Faults, misfits))
	})
}

// Workloads generates workloads for a scenario's cluster, clients and service, with their operations listed.
func Workloads(target *scenario.Target, base *scenario.Scenario) *rapid.Generator[workload.Config] {
	pins := pinsOf(target, base)
	pins.Faults = []string{"none"}
	return fromSeeds(target, pins, withOperations, func(t *rapid.T, s *scenario.Scenario) workload.Config {
		s.Workload.List = thin(t, prefix(t, s.Workload.List))
		return s.Workload
	})
}

func pinsOf(target *scenario.Target, base *scenario.Scenario) explore.Pins {
	byzantine := base.Byzantine.Named().Len()
	options := map[string]string{}
	for _, o := range target.Options {
		options[o.Name] = o.Default
	}
	maps.Copy(options, base.Options)
	return explore.Pins{
		Nodes: base.Nodes, Byzantine: &byzantine, Options: options,
		Clients: base.Workload.Clients, Service: base.Workload.Service, Duration: base.Calm,
	}
}

// A source makes the scenarios of seeds, with their operations listed if those are wanted.
// It remembers the last, for a shrinker asks for the same one thousands of times.
type source struct {
	*explore.Generator
	listed bool
	last   atomic.Pointer[scenario.Scenario]
}

// Whether a source lists the operations.
const (
	withOperations    = true
	withoutOperations = false
)

// seedBits is the size of the seeds that rapid draws: enough that they seldom repeat, and few for its shrinker to try.
const seedBits = 24

// fromSeeds returns the generator that draws a seed, and takes a value from that seed's scenario.
func fromSeeds[V any](
	target *scenario.Target, pins explore.Pins, listed bool, take func(*rapid.T, *scenario.Scenario) V,
) *rapid.Generator[V] {
	g, err := explore.NewGenerator(target, pins)
	from := &source{Generator: g, listed: listed}
	return rapid.Custom(func(t *rapid.T) V {
		must(t, err)
		return take(t, from.scenario(t, evenly(t, seedBits)))
	})
}

func (from *source) scenario(t *rapid.T, seed uint64) *scenario.Scenario {
	if s := from.last.Load(); s != nil && s.Seed == seed {
		return s.Clone()
	}
	s, err := from.Scenario(seed)
	must(t, err)
	if from.listed {
		r, err := scenario.Run(from.Target, s, scenario.Probes{})
		must(t, err)
		s.Workload.List = make([]workload.Op, len(r.History))
		for i, call := range r.History {
			s.Workload.List[i] = call.Op
		}
	}
	from.last.Store(s)
	return s.Clone()
}

var bit = rapid.Bool()

// evenly draws a number of so many bits, one by one. Rapid's own integers favour small values, and nearly half would repeat.
func evenly(t *rapid.T, count int) (n uint64) {
	for range count {
		n <<= 1
		if bit.Draw(t, "bit") {
			n++
		}
	}
	return n
}

// keep is true seven times in eight, and shrinks to false.
func keep(t *rapid.T) bool { return evenly(t, 3) != 0 }

// prefix returns the first items, and most often all. It lets rapid drop many items by shrinking one number,
// where dropping them one by one would take time in the square of their count.
func prefix[V any](t *rapid.T, items []V) []V {
	const spareBits = 2 // so that at least three draws in four are beyond the length
	length := int(evenly(t, bits.Len(uint(len(items)))+spareBits))
	return items[:min(length, len(items))]
}

func thin[V any](t *rapid.T, items []V) []V {
	return slices.DeleteFunc(items, func(V) bool { return !keep(t) })
}

// resetOption leaves an option as it is if the target admits the rest of the scenario only with it.
func resetOption(target *scenario.Target, s *scenario.Scenario, o *scenario.Option) {
	without := s.Clone()
	delete(without.Options, o.Name)
	if target.Validate(without) == nil && shrink.Keeps(target, s, without) {
		s.Options = without.Options
	}
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}
