package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// A keyError is a mistake under one key of a scenario, such as "faults.2", by which a file's line is found.
type keyError struct {
	key string
	error
}

func (e keyError) Unwrap() error { return e.error }

func wrong(key, format string, args ...any) error { return keyError{key, fmt.Errorf(format, args...)} }

// Prepare checks a scenario's size and options, and sets the target up for them.
func (t *Target) Prepare(s *Scenario) (System, error) {
	if err := t.checkDeclaration(); err != nil {
		return System{}, err
	}
	sizes, service := t.Nodes.OrDefault(), t.Service(s.Workload.Service)
	switch {
	case t.Unavailable != nil:
		return System{}, t.Unavailable
	case t.Setup == nil:
		return System{}, fmt.Errorf("target %s has no Setup", t.Name)
	case s.Target != t.Name:
		return System{}, wrong("target", "the scenario is for %q, not %s", s.Target, t.Name)
	case s.Seed > MaxSeed:
		return System{}, wrong("seed", "seed %d is above the highest, %d", s.Seed, uint64(MaxSeed))
	case s.Nodes < sizes.Min || s.Nodes > sizes.Max:
		return System{}, wrong("nodes", "%s runs with %d to %d nodes, not %d", t.Name, sizes.Min, sizes.Max, s.Nodes)
	case s.Spares < 0 || s.Nodes+s.Spares > sizes.Max:
		return System{}, wrong("spares", "%s runs with at most %d nodes, spares included", t.Name, sizes.Max)
	case s.Spares > 0 && !slices.ContainsFunc(t.Faults, func(k *faults.Kind) bool { return k.Spares }):
		return System{}, wrong("spares", "%s cannot change its membership, so it has no use for spares", t.Name)
	case service == nil:
		return System{}, keyError{"workload.service", text.Unknown("service", s.Workload.Service, t.serviceNames())}
	}
	if err := t.validateOptions(s.Options); err != nil {
		return System{}, err
	}
	system, err := t.Setup(&Config{
		Nodes: s.Nodes, Spares: s.Spares, Clients: s.Workload.Clients, Seed: s.Seed, Service: service,
		Outstanding: max(s.Workload.Outstanding, 1), target: t, options: s.Options,
	})
	switch {
	case err != nil:
		return System{}, keyError{"options", err}
	case system.Start == nil || system.Timeout <= 0:
		return System{}, fmt.Errorf("the Setup of %s must return a System with Start and Timeout", t.Name)
	case system.Timeout < minTimeout:
		return System{}, fmt.Errorf("the Setup of %s returns a Timeout of %s; give it a unit, as in 10 * time.Millisecond", t.Name, system.Timeout)
	case system.Timeout > maxTimeout:
		return System{}, wrong("options", "the time-out of %s is %s, and can be at most %.0fh",
			t.Name, sim.FormatDuration(system.Timeout), maxTimeout.Hours())
	}
	system.Deadline = cmp.Or(system.Deadline, 100*system.Timeout)
	if system.Quorum == nil {
		system.Quorum = majority
	}
	return system, nil
}

func majority(voters int) int { return voters/2 + 1 }

func (t *Target) serviceNames() (names []string) {
	for _, s := range t.AllServices() {
		names = append(names, s.Name)
	}
	return names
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
		if o, err := t.Option(name); err != nil {
			return keyError{"options." + name, err}
		} else if o.Name != name {
			return wrong("options."+name, "option %q is spelled %s", name, o.Name)
		}
	}
	return nil
}

// Validate reports the first thing that keeps a scenario from running on the target.
func (t *Target) Validate(s *Scenario) error {
	system, err := t.Prepare(s)
	if err != nil {
		return err
	}
	vocabulary := t.vocabulary(s)
	vocabulary.Messages, vocabulary.Marks = t.Names()
	if err := t.checkNames(&system, &vocabulary); err != nil {
		return err
	}
	return cmp.Or(t.validatePinned(s), t.validate(s, &system, &vocabulary))
}

func (t *Target) pinnable() []string {
	names := slices.Clone(Pinnable)
	for _, o := range t.Options {
		names = append(names, o.Name)
	}
	return names
}

func (t *Target) validatePinned(s *Scenario) error {
	for _, name := range s.Pinned {
		if valid := t.pinnable(); !slices.Contains(valid, name) {
			return keyError{"pinned", text.Unknown("thing to pin", name, valid)}
		}
	}
	return nil
}

func (t *Target) validate(s *Scenario, system *System, vocabulary *plan.Vocabulary) error {
	if err := s.Network.Validate(); err != nil {
		return keyError{"network", err}
	}
	if err := s.Workload.Validate(); err != nil {
		return keyError{"workload", err}
	}
	switch {
	case s.Workload.Outstanding > max(system.Outstanding, 1):
		return wrong("workload.outstanding", "with these options a client of %s can have at most %d outstanding", t.Name, max(system.Outstanding, 1))
	case s.Calm > sim.MaxTime:
		return keyError{"calm", errors.New("the calm phase must begin some time")}
	case len(s.Faults) > kernel.MaxFaults:
		return wrong("faults", "a plan has at most %d faults", kernel.MaxFaults)
	}
	for term := range s.Byzantine.Terms() {
		if id, twin := term.Split(); id == 0 || int(id) > s.Nodes || twin != "" {
			return wrong("byzantine", "%q cannot be Byzantine: the voters are n1 to n%d", term, s.Nodes)
		}
	}
	for i, l := range s.Network.Links {
		for _, id := range [...]sim.ID{l.From, l.To} {
			if id.IsClient() && id.Client() > vocabulary.Clients || !id.IsClient() && int(id) > vocabulary.Nodes {
				return wrong("network.links."+strconv.Itoa(i), "there is no %s", id)
			}
		}
	}
	service := t.Service(s.Workload.Service)
	for i := range s.Workload.List {
		if err := s.Workload.List[i].Validate(service, vocabulary.Nodes, vocabulary.Clients); err != nil {
			return keyError{"workload.operations." + strconv.Itoa(i), err}
		}
	}
	for i := range s.Faults {
		if err := vocabulary.Validate(&s.Faults[i]); err != nil {
			return keyError{"faults." + strconv.Itoa(i), err}
		}
	}
	return nil
}
