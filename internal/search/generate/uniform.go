package generate

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
)

// drawUniformly is the baseline strategy: one network and workload, and every kind of fault at random times.
func (d *draft) drawUniformly() {
	d.s.Network.Latency = d.rangeOf(uniformLatency)
	d.s.Disk.Sync = sim.Range{Max: d.percentOfTimeout(uniformLongestSync)}
	d.setCalm(d.timeouts(uniformRunLength))

	w := &d.s.Workload
	w.Keys = uniformKeys
	w.Think = sim.Range{Max: d.Timeout}
	w.Roam = percent(uniformRoamShare)
	w.Attempts = uniformAttempts
	d.setClients(uniformClients)

	d.drawUniformPlan(slices.Concat(d.usableKinds()))
}

func (d *draft) drawUniformPlan(kinds []*faults.Kind) {
	if len(kinds) == 0 {
		return
	}
	n := &d.s.Network
	for _, k := range kinds {
		if share := plan.ChanceOf(k, n); share != nil {
			*share = percent(uniformMessageChance)
			n.DelayBy = sim.Range{Max: d.timeouts(uniformLongestDelay)}
		}
	}
	d.drawSpares(kinds)
	d.describeCluster()
	for range d.forWholeRun(uniformFaultCount) {
		kind := sim.Pick(d.Rand, kinds...)
		at := d.Rand.Between(0, d.s.Calm-d.Timeout)
		length := d.Span(percent(uniformFaultLength.low), percent(uniformFaultLength.high))
		d.add(kind, faults.Fault{At: at, For: length})
	}
}
