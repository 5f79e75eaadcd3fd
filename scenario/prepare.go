package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// Prepare checks a scenario's size and options, and sets the target up for them.
func (t *Target) Prepare(s *Scenario) (System, error) {
	if err := t.checkDeclaration(); err != nil {
		return System{}, err
	}
	if err := t.checkFit(s); err != nil {
		return System{}, err
	}
	system, err := t.Setup(&Config{
		Nodes: s.Nodes, Spares: s.Spares, Clients: s.Workload.Clients, Seed: s.Seed, Service: t.Service(s.Workload.Service),
		Outstanding: max(s.Workload.Outstanding, 1), target: t, options: s.Options,
	})
	if err != nil {
		return System{}, keyError{"options", err}
	}
	if err := t.checkSystem(&system); err != nil {
		return System{}, err
	}
	system.Deadline = cmp.Or(system.Deadline, usualDeadline*system.Timeout)
	if system.Quorum == nil {
		system.Quorum = majority
	}
	return system, nil
}

// usualDeadline is in time-outs: far more than a sound protocol needs, even when elections go badly.
const usualDeadline = 100

func majority(voters int) int { return voters/2 + 1 }

// checkFit reports what keeps the target from being set up for a scenario.
func (t *Target) checkFit(s *Scenario) error {
	sizes := t.Nodes.OrDefault()
	switch {
	case t.Unavailable != nil:
		return t.Unavailable
	case t.Setup == nil:
		return fmt.Errorf("target %s has no Setup", t.Name)
	case s.Target != t.Name:
		return wrong("target", "the scenario is for %q, not %s", s.Target, t.Name)
	case s.Seed > MaxSeed:
		return wrong("seed", "seed %d is above the highest, %d", s.Seed, uint64(MaxSeed))
	case s.Nodes < sizes.Min || s.Nodes > sizes.Max:
		return wrong("nodes", "%s runs with %d to %d nodes, not %d", t.Name, sizes.Min, sizes.Max, s.Nodes)
	case s.Spares < 0 || s.Nodes+s.Spares > sizes.Max:
		return wrong("spares", "%s runs with at most %d nodes, spares included", t.Name, sizes.Max)
	case s.Spares > 0 && !slices.ContainsFunc(t.Faults, func(k *faults.Kind) bool { return k.Spares }):
		return wrong("spares", "%s cannot change its membership, so it has no use for spares", t.Name)
	case t.Service(s.Workload.Service) == nil:
		return keyError{"workload.service", text.Unknown("service", s.Workload.Service, t.serviceNames())}
	}
	return t.validateOptions(s.Options)
}

func (t *Target) checkSystem(system *System) error {
	switch {
	case system.Start == nil || system.Timeout <= 0:
		return fmt.Errorf("the Setup of %s must return a System with Start and Timeout", t.Name)
	case system.Timeout < minTimeout:
		return fmt.Errorf("the Setup of %s returns a Timeout of %s; give it a unit, as in 10 * time.Millisecond",
			t.Name, system.Timeout)
	case system.Timeout > maxTimeout:
		return wrong("options", "the time-out of %s is %s, and can be at most %.0fh",
			t.Name, sim.FormatDuration(system.Timeout), maxTimeout.Hours())
	}
	return nil
}

func (t *Target) validateOptions(options map[string]string) error {
	known := 0
	for i := range t.Options {
		if value, ok := options[t.Options[i].Name]; ok {
			known++
			if _, err := t.Options[i].Parse(value); err != nil {
				return keyError{"options." + t.Options[i].Name, err}
			}
		}
	}
	if known == len(options) {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(options)) {
		o, err := t.Option(name)
		if err != nil {
			return keyError{"options." + name, err}
		}
		if o.Name != name {
			return wrong("options."+name, "option %q is spelled %s", name, o.Name)
		}
	}
	return nil
}
