package explore

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// The passes that write down what was left to chance. Each gives the same run as before.

func (k *shrinker) listOperations() {
	list := make([]workload.Op, len(k.result.History))
	for i, call := range k.result.History {
		list[i] = call.Op
	}
	k.try(func(s *scenario.Scenario) { s.Workload.List, s.Calm = list, k.result.Calm })
}

// listChances turns the network's chances, and then each fault's, into faults on the very messages that they hit.
func (k *shrinker) listChances() {
	list := func(tag int, cause faults.Fault) (listed []faults.Fault) {
		for _, i := range inspect.Incidents(k.traced()) {
			if i.Tag == tag {
				listed = append(listed, plan.ForIncident(cause, i))
			}
		}
		return listed
	}
	byChance := list(links.ByChance, faults.Fault{})
	k.try(func(s *scenario.Scenario) {
		n := &s.Network
		s.Faults, n.Loss, n.Duplicate, n.Delay, n.DelayBy = append(s.Faults, byChance...), 0, 0, 0, sim.Range{}
		for i := range n.Links {
			n.Links[i].Loss = 0
		}
		n.Links = slices.DeleteFunc(n.Links, func(l network.Link) bool { return l.Latency == sim.Range{} })
	})
	for i := len(k.best.Faults) - 1; i >= 0; i-- {
		if f := k.best.Faults[i]; f.Chance > 0 && !k.try(func(s *scenario.Scenario) { s.Faults[i].Chance = 0 }) {
			listed := list(i, f)
			k.try(func(s *scenario.Scenario) { s.Faults = append(slices.Delete(s.Faults, i, i+1), listed...) })
		}
	}
}

// pin replaces every trigger and role by the time and the nodes that it came to. That is how a fault that fires
// many times becomes lines that can go one by one, and how one that others wait for can go without them.
func (k *shrinker) pin() bool {
	var pinned []faults.Fault
	for _, firing := range inspect.Firings(k.traced()) {
		f := firing.Fault
		if k.best.Faults[firing.Index].Cued() && k.best.Faults[firing.Index].After == 0 {
			f.At += time.Microsecond // It came after its cue, and at the same time would come before.
		}
		pinned = append(pinned, f)
	}
	return k.try(func(s *scenario.Scenario) { s.Faults = pinned })
}

// unroll turns a fault that fires several times into one line for each firing, so that each can go by itself.
func (k *shrinker) unroll() {
	fired := make([]int, len(k.best.Faults))
	for _, firing := range inspect.Firings(k.traced()) {
		fired[firing.Index]++
	}
	k.try(func(s *scenario.Scenario) {
		rolled := s.Faults
		s.Faults = nil
		for i, f := range rolled {
			times := min(max(f.Times, 1), max(fired[i], 1))
			for f.Times = 0; times > 0; times-- {
				s.Faults = append(s.Faults, f)
				f.Nth = max(f.Nth, 1) + 1
			}
		}
	})
}

// tryPinned pins the faults, and keeps that only if it lets more of them go.
func (k *shrinker) tryPinned() {
	best, result, tries := k.best, k.result, k.tries
	if k.tries = 1; len(best.Faults) > 1 && k.pin() {
		k.repeat(k.dropFaults, k.dropOperations)
		if len(k.best.Faults) >= len(best.Faults) {
			k.best, k.result = best, result
		}
	}
	k.tries = tries
}
