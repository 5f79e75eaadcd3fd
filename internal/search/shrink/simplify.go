package shrink

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// The passes that make what remains plainer.

// resetSettings tries the default for each setting of the network, the disks and the clients.
func (k *shrinker) resetSettings() {
	trySetting(k, func(s *scenario.Scenario) *bool { return &s.Network.Encode }, false)
	trySetting(k, func(s *scenario.Scenario) *bool { return &s.Network.InOrder }, false)
	trySetting(k, func(s *scenario.Scenario) *string { return &s.Network.Distribution }, "")
	trySetting(k, func(s *scenario.Scenario) *sim.Range { return &s.Disk.Sync }, sim.Range{})
	if len(k.best.Network.Links) > 0 {
		k.try(func(s *scenario.Scenario) { s.Network.Links = nil })
	}
	trySetting(k, func(s *scenario.Scenario) *int { return &s.Workload.Outstanding }, 0)
	trySetting(k, func(s *scenario.Scenario) *int { return &s.Workload.Attempts }, 0)
	trySetting(k, func(s *scenario.Scenario) *time.Duration { return &s.Workload.Timeout }, 0)
}

func (k *shrinker) simplifyFaults() {
	for i := range k.best.Faults {
		for improved := true; improved; {
			improved = k.simplifyFault(i)
		}
	}
}

// simplifyFault replaces a fault by the first plainer one that still fails, and reports whether there was one.
func (k *shrinker) simplifyFault(place int) bool {
	f := k.best.Faults[place]
	field := func(s *scenario.Scenario) *faults.Fault { return &s.Faults[place] }
	for _, plainer := range slices.Concat(k.ofPlainerKinds(f), withOneFieldLess(f), withOneNameLess(f)) {
		if trySetting(k, field, plainer) {
			return true
		}
	}
	return false
}

func (k *shrinker) ofPlainerKinds(f faults.Fault) []faults.Fault {
	kind := k.target.Kind(f.Do)
	if kind.Plainer == nil {
		return nil
	}
	return kind.Plainer(f)
}

// fieldResets each clear one field that a fault can do without.
var fieldResets = []func(*faults.Fault){
	func(f *faults.Fault) { f.For = 0 },
	func(f *faults.Fault) { f.Then = false },
	func(f *faults.Fault) { f.At = 0 },
	func(f *faults.Fault) { f.On = "" },
	func(f *faults.Fault) { f.After = 0 },
	func(f *faults.Fault) { f.Nth = 0 },
	func(f *faults.Fault) { f.How = "" },
	func(f *faults.Fault) { f.Path = "" },
}

func withOneFieldLess(f faults.Fault) (variants []faults.Fault) {
	for _, reset := range fieldResets {
		variant := f
		reset(&variant)
		variants = append(variants, variant)
	}
	return variants
}

// withOneNameLess returns the fault without each name or role in turn, wherever it has several.
func withOneNameLess(f faults.Fault) (variants []faults.Fault) {
	for aim, who := range plan.Aims(&f) {
		terms := slices.Collect(who.Terms())
		if len(terms) < 2 {
			continue
		}
		for gone := range terms {
			var rest faults.Who
			for _, term := range slices.Concat(terms[:gone], terms[gone+1:]) {
				rest = rest.And(term)
			}
			variant := f
			*plan.Aims(&variant)[aim] = rest
			variants = append(variants, variant)
		}
	}
	return variants
}

// simplifyOperations lets each operation go to whichever node its client would ask anyway.
func (k *shrinker) simplifyOperations() {
	for i := range k.best.Workload.List {
		trySetting(k, func(s *scenario.Scenario) *sim.ID { return &s.Workload.List[i].To }, 0)
	}
}
