package explore

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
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

// listChances turns the network's chances, and each fault's, into faults on the very messages that they hit.
func (k *shrinker) listChances() {
	incidents := k.traced().Incidents
	k.try(func(s *scenario.Scenario) {
		plan := s.Faults
		s.Faults = slices.DeleteFunc(slices.Clone(plan), func(f faults.Fault) bool { return f.Chance != 0 })
		for _, i := range incidents {
			if i.Tag == network.ByChance {
				s.Faults = append(s.Faults, faults.Fault{}.ForIncident(i))
			} else if plan[i.Tag].Chance != 0 {
				s.Faults = append(s.Faults, plan[i.Tag].ForIncident(i))
			}
		}
		n := &s.Network
		n.Loss, n.Duplicate, n.Delay, n.DelayBy = 0, 0, 0, sim.Range{}
		for i := range n.Links {
			n.Links[i].Loss = 0
		}
	})
}

// unroll turns a fault that fires several times into one line for each firing, so that each can go by itself.
func (k *shrinker) unroll() {
	fired := make([]int, len(k.best.Faults))
	for _, firing := range k.traced().Firings {
		fired[firing.Index]++
	}
	k.try(func(s *scenario.Scenario) {
		plan := s.Faults
		s.Faults = nil
		for i, f := range plan {
			if fired[i] == 0 && f.Do != "twin" { // A twin's second copy runs even if its fault never fires.
				continue
			}
			times := max(f.Times, 1)
			for f.Times = 0; times > 0; times-- {
				s.Faults = append(s.Faults, f)
				f.Nth = max(f.Nth, 1) + 1
			}
		}
	})
}
