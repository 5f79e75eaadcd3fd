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
	return generate(target, pins, true, func(t *rapid.T, s *scenario.Scenario) *scenario.Scenario {
		if n := &s.Network; !keep(t) {
			n.Loss, n.Duplicate, n.Delay, n.DelayBy, n.Links = 0, 0, 0, sim.Range{}, nil
		}
		for _, o := range target.Options {
			if _, drawn := s.Options[o.Name]; drawn && !s.Pins(o.Name) && !keep(t) {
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
		with.Faults, with.Workload.List = []faults.Fault{f}, nil
		return target.Validate(&with) != nil
	}
	return generate(target, pins, false, func(t *rapid.T, s *scenario.Scenario) []faults.Fault {
		// The seed may have drawn spares or Byzantine nodes that the base does not have.
		return thin(t, slices.DeleteFunc(s.Faults, misfits))
	})
}

// Workloads generates workloads for a scenario's cluster, clients and service, with their operations listed.
func Workloads(target *scenario.Target, base *scenario.Scenario) *rapid.Generator[workload.Config] {
	pins := pinsOf(target, base)
	pins.Faults = []string{"none"}
	return generate(target, pins, true, func(t *rapid.T, s *scenario.Scenario) workload.Config {
		s.Workload.List = thin(t, prefix(t, s.Workload.List))
		return s.Workload
	})
}

func pinsOf(target *scenario.Target, base *scenario.Scenario) explore.Pins {
	byzantine, options := base.Byzantine.Named().Len(), map[string]string{}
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

func generate[V any](target *scenario.Target, pins explore.Pins, listed bool, take func(*rapid.T, *scenario.Scenario) V) *rapid.Generator[V] {
	g, err := explore.NewGenerator(target, pins)
	from := &source{Generator: g, listed: listed}
	return rapid.Custom(func(t *rapid.T) V {
		must(t, err)
		return take(t, from.scenario(t, evenly(t, 24)))
	})
}

func (from *source) scenario(t *rapid.T, seed uint64) *scenario.Scenario {
	if s := from.last.Load(); s != nil && s.Seed == seed {
		return s.Clone()
	}
	s, err := from.Scenario(seed)
	if must(t, err); from.listed {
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

// evenly draws a number bit by bit, for nearly half of rapid's integers repeat.
func evenly(t *rapid.T, count int) (n uint64) {
	for range count {
		if n <<= 1; bit.Draw(t, "bit") {
			n++
		}
	}
	return n
}

// keep is true seven times in eight, and shrinks to false.
func keep(t *rapid.T) bool { return evenly(t, 3) != 0 }

// prefix is mostly all the items. It lets a shrinker, whose time grows with the square of the draws, be rid of many.
func prefix[V any](t *rapid.T, items []V) []V {
	return items[:min(len(items), int(evenly(t, bits.Len(uint(len(items)))+2)))]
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
