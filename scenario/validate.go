package scenario

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// A keyError is a mistake under one key of a scenario, such as "faults.2", by which a file's line is found.
type keyError struct {
	key string
	error
}

func (e keyError) Path() string  { return e.key }
func (e keyError) Unwrap() error { return e.error }

func wrong(key, format string, args ...any) error { return keyError{key, fmt.Errorf(format, args...)} }

func (t *Target) serviceNames() (names []string) {
	for _, s := range t.AllServices() {
		names = append(names, s.Name)
	}
	return names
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
	names := []string{PinnedNodes, PinnedByzantine, PinnedClients, PinnedFaults}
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
	if err := clients.ValidateConfig(&s.Workload); err != nil {
		return keyError{"workload", err}
	}
	switch {
	case s.Workload.Outstanding > max(system.Outstanding, 1):
		return wrong("workload.outstanding", "with these options a client of %s can have at most %d outstanding",
			t.Name, max(system.Outstanding, 1))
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
			if !vocabulary.Has(id) {
				return wrong("network.links."+strconv.Itoa(i), "there is no %s", id)
			}
		}
	}
	service := t.Service(s.Workload.Service)
	for i := range s.Workload.List {
		if err := clients.ValidateOp(&s.Workload.List[i], service, vocabulary.Nodes, vocabulary.Clients); err != nil {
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
