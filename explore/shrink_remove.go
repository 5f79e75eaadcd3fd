package explore

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// The passes that take things out.

// endSooner cuts a run that is far longer than usual down to a stretch in which it still fails. It tries the last
// moments before the failure first, which takes many seeds but is cheap, and then longer and longer stretches.
func (k *shrinker) endSooner() {
	usual, end := usualRun*k.result.Timeout, k.result.Simulated
	if v := k.result.Violation; v.OfHistory && len(v.Operations) > 0 { // The history is judged long after the fact.
		end = 0
		for _, place := range v.Operations {
			end = max(end, k.result.History[place].End)
		}
	}
	if min(k.result.Simulated, k.result.Calm) <= 2*usual {
		return
	}
	cut := func(seeds int, from time.Duration) bool {
		return k.tryUnder(seeds, func(s *scenario.Scenario) { keepStretch(s, from, end) })
	}
	end = min(end+k.result.Timeout, k.result.Calm)
	for stretch := usual; stretch < end; stretch *= 2 {
		if cut(max(int(400*usual/stretch), 1), end-stretch) {
			return
		}
	}
	cut(1, 0)
}

// keepStretch leaves what begins between two times, and moves that to the start.
func keepStretch(s *scenario.Scenario, from, to time.Duration) {
	within := func(at *time.Duration) bool {
		*at -= from
		return *at >= 0 && *at <= to-from
	}
	kept := false
	s.Calm = to - from
	s.Faults = keep(s.Faults, func(f *faults.Fault) bool {
		switch {
		case f.Then:
			f.At = max(f.At-from, 0)
		case f.At == 0 && (f.For == 0 || f.For == sim.Forever):
			kept = true
		default:
			kept = within(&f.At)
		}
		return kept
	})
	s.Workload.List = keep(s.Workload.List, func(op *workload.Op) bool { return within(&op.At) })
}

// dropIdleFaults removes the faults that would begin only after the run has failed.
func (k *shrinker) dropIdleFaults() {
	late := func(f faults.Fault) bool { return f.At > k.result.Simulated }
	if slices.ContainsFunc(k.best.Faults, late) {
		k.tryUnder(1, func(s *scenario.Scenario) { s.Faults = slices.DeleteFunc(s.Faults, late) })
	}
}

func (k *shrinker) dropFaults() {
	k.dropRuns(func() int { return len(k.best.Faults) },
		func(s *scenario.Scenario, from, to int) { s.Faults = slices.Delete(s.Faults, from, to) })
}

func (k *shrinker) dropOperations() {
	k.dropRuns(func() int { return len(k.best.Workload.List) },
		func(s *scenario.Scenario, from, to int) { s.Workload.List = slices.Delete(s.Workload.List, from, to) })
}

// set tries giving one field of the scenario a plainer value.
func set[T comparable](k *shrinker, field func(*scenario.Scenario) *T, plain T) bool {
	return *field(k.best) != plain && k.try(func(s *scenario.Scenario) { *field(s) = plain })
}

var chances = []func(*scenario.Scenario) *sim.Ratio{
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Duplicate },
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Delay },
	func(s *scenario.Scenario) *sim.Ratio { return &s.Network.Loss },
}

func chancy(s *scenario.Scenario) bool { return s.Network.Duplicate+s.Network.Delay+s.Network.Loss > 0 }

func (k *shrinker) dropChances() {
	for _, chance := range chances {
		set(k, chance, 0)
	}
}

func (k *shrinker) lowerChances() {
	for _, chance := range chances {
		if now := *chance(k.best); now > 2*percent {
			set(k, chance, now/2)
		}
	}
}

func (k *shrinker) resetOptions() {
	for _, o := range k.target.Options {
		if value, ok := k.best.Options[o.Name]; ok {
			if value == o.Default && !k.best.Pins(o.Name) {
				delete(k.best.Options, o.Name)
			} else {
				k.try(func(s *scenario.Scenario) { delete(s.Options, o.Name) })
			}
		}
	}
}

// thinWorkload makes a workload that is still drawn draw less.
func (k *shrinker) thinWorkload() {
	if k.best.Workload.List != nil {
		return
	}
	set(k, func(s *scenario.Scenario) *int { return &s.Workload.Keys }, 1)
	set(k, func(s *scenario.Scenario) *int { return &s.Workload.Outstanding }, 0)
	if last := k.best.Workload.Clients; last > 1 {
		k.try(func(s *scenario.Scenario) { remove(s, sim.ClientID(last)) })
	}
	if think := k.best.Workload.Think; think.Max > 0 && think.Max < k.result.Calm/2 {
		k.try(func(s *scenario.Scenario) { s.Workload.Think.Max *= 2 })
	}
}

func (k *shrinker) dropClients() {
	for client := k.best.Workload.Clients; client > 0 && k.best.Workload.Clients > 1; client-- {
		k.try(func(s *scenario.Scenario) { remove(s, sim.ClientID(client)) })
	}
}

func (k *shrinker) dropNodes() {
	for id := sim.ID(k.best.Nodes + k.best.Spares); id > 0; id-- {
		if k.best.Byzantine.Named().Has(id) {
			k.try(func(s *scenario.Scenario) { s.Byzantine = rename(s.Byzantine, id, 0, 0) })
		}
		if k.best.Nodes > k.target.Nodes.OrDefault().Min || int(id) > k.best.Nodes {
			k.tryUnder((k.tries+1)/2, func(s *scenario.Scenario) { remove(s, id) })
		}
	}
}

// remove takes a node or client out, with whatever is only about it, and gives the last one its name.
func remove(s *scenario.Scenario, gone sim.ID) {
	var last sim.ID
	switch {
	case gone.IsClient():
		last = sim.ClientID(s.Workload.Clients)
		s.Workload.Clients--
	case int(gone) > s.Nodes:
		last = sim.ID(s.Nodes + s.Spares)
		s.Spares--
	default:
		last = sim.ID(s.Nodes)
		s.Nodes--
		defer renumber(s, 0, sim.ID(s.Nodes+s.Spares+1), last) // The last spare closes the gap.
	}
	renumber(s, gone, last, gone)
}

// renumber removes every mention of one address, and changes another from old to now.
func renumber(s *scenario.Scenario, gone, old, now sim.ID) {
	change := func(id *sim.ID) (lost bool) {
		if lost = *id == gone && gone != 0; lost {
			*id = 0
		} else if *id == old {
			*id = now
		}
		return lost
	}
	s.Byzantine = rename(s.Byzantine, gone, old, now)
	s.Faults = keep(s.Faults, func(f *faults.Fault) bool {
		aims := plan.Aims(f)
		for _, who := range append(aims[:], &f.On) {
			if *who != "" {
				if *who = rename(*who, gone, old, now); *who == "" {
					return false
				}
			}
		}
		return true
	})
	s.Network.Links = keep(s.Network.Links, func(l *network.Link) bool { return !change(&l.From) && !change(&l.To) })
	s.Workload.List = keep(s.Workload.List, func(op *workload.Op) bool {
		change(&op.To)
		return !change(&op.Client)
	})
}

// keep returns the items for which edit, which may change them, reports true.
func keep[T any](items []T, edit func(*T) bool) []T {
	kept := items[:0]
	for i := range items {
		if edit(&items[i]) {
			kept = append(kept, items[i])
		}
	}
	return kept
}

func rename(who faults.Who, gone, old, now sim.ID) (renamed faults.Who) {
	for term := range who.Terms() {
		switch id, twin := term.Split(); id {
		case 0:
		case gone:
			continue
		case old:
			term = faults.Name(now) + faults.Who(twin)
		}
		renamed = renamed.And(term)
	}
	return renamed
}
