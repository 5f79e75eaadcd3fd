package shrink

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

// The passes that write down what was left to chance. Each gives the same run as before, in lines that can go one by one.

func (k *shrinker) listOperations() {
	list := make([]workload.Op, len(k.result.History))
	for i, call := range k.result.History {
		list[i] = call.Op
	}
	k.try(func(s *scenario.Scenario) {
		s.Workload.List = list
		s.Calm = k.result.Calm
	})
}

// listNetworkChances turns the network's chances into faults on the very messages that they hit.
func (k *shrinker) listNetworkChances() {
	listed := k.faultsForIncidents(links.ByChance, faults.Fault{})
	k.try(func(s *scenario.Scenario) {
		s.Faults = append(s.Faults, listed...)
		for _, chance := range chances {
			*chance(s) = 0
		}
		n := &s.Network
		n.DelayBy = sim.Range{}
		for i := range n.Links {
			n.Links[i].Loss = 0
		}
		n.Links = slices.DeleteFunc(n.Links, func(l network.Link) bool { return l.Latency == sim.Range{} })
	})
}

// listFaultChances does the same for each fault that hits a share of messages, unless it can as well hit all.
func (k *shrinker) listFaultChances() {
	for i := len(k.best.Faults) - 1; i >= 0; i-- {
		f := k.best.Faults[i]
		if f.Chance <= 0 {
			continue
		}
		hitsAll := k.try(func(s *scenario.Scenario) { s.Faults[i].Chance = 0 })
		if !hitsAll {
			listed := k.faultsForIncidents(i, f)
			k.try(func(s *scenario.Scenario) { s.Faults = append(slices.Delete(s.Faults, i, i+1), listed...) })
		}
	}
}

// faultsForIncidents returns a fault for each message that one cause hit. The tag is that cause's place in the plan.
func (k *shrinker) faultsForIncidents(tag int, cause faults.Fault) (listed []faults.Fault) {
	for _, incident := range inspect.Incidents(k.traced()) {
		if incident.Tag == tag {
			listed = append(listed, plan.ForIncident(cause, incident))
		}
	}
	return listed
}

// listFirings turns a fault that fires several times into one line for each firing.
func (k *shrinker) listFirings() {
	fired := make([]int, len(k.best.Faults))
	for _, firing := range inspect.Firings(k.traced()) {
		fired[firing.Index]++
	}
	var listed []faults.Fault
	for i, f := range k.best.Faults {
		lines := max(min(f.Times, fired[i]), 1)
		f.Times = 0
		for range lines {
			listed = append(listed, f)
			f.Nth = max(f.Nth, 1) + 1
		}
	}
	k.try(func(s *scenario.Scenario) { s.Faults = listed })
}

// resolveIfItHelps replaces every trigger and role by the time and the nodes that it came to, so that a fault which
// others wait for can go without them. Triggers and roles say more, so they stay unless that lets faults go.
func (k *shrinker) resolveIfItHelps() {
	if len(k.best.Faults) <= 1 {
		return
	}
	before, resolved := k.save(), k.resolvedFaults()
	sameRun := k.tryUnder(1, func(s *scenario.Scenario) { s.Faults = resolved })
	if sameRun {
		k.repeat(1, k.dropFaults, k.dropOperations)
		k.restoreUnlessFewerFaults(before)
	}
}

func (k *shrinker) resolvedFaults() (resolved []faults.Fault) {
	for _, firing := range inspect.Firings(k.traced()) {
		f, planned := firing.Fault, &k.best.Faults[firing.Index]
		if planned.Cued() && planned.After == 0 {
			f.At += time.Microsecond // It came after its trigger, and at the same time would come before.
		}
		resolved = append(resolved, f)
	}
	return resolved
}
