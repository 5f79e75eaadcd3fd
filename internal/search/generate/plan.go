package generate

import (
	"slices"
	"sync"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

var sparePlans = sync.Pool{New: func() any { return new([]faults.Fault) }}

// drawPlan draws the faults. They grow in a recycled slice and are then copied, which saves most of a draw's garbage.
func (d *draft) drawPlan() {
	spare := sparePlans.Get().(*[]faults.Fault)
	d.s.Faults = (*spare)[:0]
	d.drawFaults()
	*spare = d.s.Faults
	d.s.Faults = slices.Clone(d.s.Faults)
	sparePlans.Put(spare)
}

func (d *draft) drawFaults() {
	benign, byzantine := d.usableKinds()
	d.benignKinds = benign
	d.drawMessageChances()
	d.chosenKinds = d.chooseKinds(benign, chosenKindCount.pick(d.Rand))
	if d.mayUse(d.featuredKind) {
		d.chosenKinds = append(d.chosenKinds, d.featuredKind)
	} else {
		d.featuredKind = nil
	}
	d.drawSpares(d.chosenKinds)
	d.describeCluster()

	d.addByzantineFaults(byzantine)
	if len(d.chosenKinds) == 0 {
		return
	}
	for range d.forWholeRun(episodeCount.pick(d.Rand)) {
		d.addAnyEpisode()
	}
	if d.target.Processes {
		d.addProgramFaults()
	}
	// Only the built-in client can be told which node to ask.
	canAimRequests := d.mayUse(plan.Request) && d.model.Client == nil
	if canAimRequests && (d.holdsReplies || formerLeaderReads.comesUp(d.Rand)) {
		d.addFormerLeaderReads()
	}
	if permanentFault.comesUp(d.Rand) && d.model.Expendable() > 0 {
		d.addPermanentFault()
	}
}

// usableKinds returns the allowed kinds that fit this seed's options and Byzantine nodes.
func (d *draft) usableKinds() (benign, byzantine []*faults.Kind) {
	benign = make([]*faults.Kind, 0, len(d.fixed.Kinds))
	for _, k := range d.fixed.Kinds {
		if !k.Demanded && !d.model.Covers(k.Kind) {
			continue
		}
		switch {
		case !k.Byzantine:
			benign = append(benign, k.Kind)
		case d.s.Byzantine != "":
			byzantine = append(byzantine, k.Kind)
		}
	}
	return benign, byzantine
}

func (d *draft) mayUse(kind *faults.Kind) bool { return slices.Contains(d.benignKinds, kind) }

// chooseKinds draws some kinds by their weights. One may come up twice.
func (d *draft) chooseKinds(kinds []*faults.Kind, count int) (chosen []*faults.Kind) {
	total := 0
	for _, k := range kinds {
		total += weightOf(k)
	}
	for range min(count, total) {
		left := d.Rand.IntN(total)
		for _, k := range kinds {
			left -= weightOf(k)
			if left < 0 {
				chosen = append(chosen, k)
				break
			}
		}
	}
	return chosen
}

func weightOf(k *faults.Kind) int {
	if k.Weight == 0 {
		return usualWeight
	}
	return k.Weight
}

// describeCluster tells the kinds what their faults can be aimed at.
func (d *draft) describeCluster() {
	d.Nodes = d.s.Nodes + d.s.Spares
	d.Clients = d.s.Workload.Clients
	d.Byzantine = d.s.Byzantine.Named()
	d.Lies = d.target.Lies
	d.Messages = d.target.MessageTypes
	d.Paths = d.target.Paths
}

// add appends a fault whose timing is drawn, and has its kind draw the rest. It reports false if the kind does not fit.
func (d *draft) add(kind *faults.Kind, f faults.Fault) bool {
	f.Do = kind.Name
	if !kind.Lasts() {
		f.For = 0
	}
	// The kind draws into the plan itself, so that the fault is not moved to the heap.
	d.s.Faults = append(d.s.Faults, f)
	fits := kind.Draw(&d.Draw, d.lastFault())
	if !fits {
		d.s.Faults = d.s.Faults[:len(d.s.Faults)-1]
	}
	return fits
}

func (d *draft) lastFault() *faults.Fault { return &d.s.Faults[len(d.s.Faults)-1] }

// drawMessageChances draws how often the network loses, duplicates and delays any message.
func (d *draft) drawMessageChances() {
	n := &d.s.Network
	for _, k := range d.benignKinds {
		share := plan.ChanceOf(k, n)
		if share == nil {
			continue
		}
		*share = percent(messageChance.pick(d.Rand))
		if d.s.Nodes > smallCluster {
			*share /= largeClusterDivisor
		}
	}
	if n.Duplicate > 0 || n.Delay > 0 {
		n.DelayBy.Max = d.percentOfTimeout(longestDelay.pick(d.Rand))
	}
}

func (d *draft) addByzantineFaults(kinds []*faults.Kind) {
	for _, kind := range d.chooseKinds(kinds, byzantineFaultCount.pick(d.Rand)) {
		if byzantineEpisode.comesUp(d.Rand) {
			d.addEpisode(anyFault, kind)
		} else {
			d.add(kind, faults.Fault{For: byzantineFaultLength.pick(d.Rand)})
		}
	}
}

// addFormerLeaderReads has a client write through each new leader, and then another read from the leader before.
func (d *draft) addFormerLeaderReads() {
	for i := range formerLeaderReadCount {
		write := faults.Fault{
			Then: i > 0, At: d.warmUp, When: trace.Leads.String(),
			Do: plan.Request.Name, How: "write", Node: faults.That,
		}
		read := faults.Fault{
			Then: true, When: trace.Applies.String(), On: faults.Leader, After: formerLeaderReadWait * d.s.Network.Latency.Max,
			Do: plan.Request.Name, How: "read", Node: faults.Former,
		}
		d.s.Faults = append(d.s.Faults, write, read)
	}
}

// addPermanentFault adds a fault that the calm phase does not heal.
func (d *draft) addPermanentFault() {
	r := d.Rand
	kind := permanentNodeKinds.pick(r)
	f := faults.Fault{At: r.Between(0, d.s.Calm), For: sim.Forever}
	victim := permanentVictim.pick(r)
	if !d.model.CutLinks || permanentlyWhole.comesUp(r) {
		f.Node = victim
	} else {
		kind = permanentLinkKinds.pick(r)
		f.From = victim
		f.To = permanentLinkPeers.pick(r)
		if permanentlyInbound.comesUp(r) {
			f.From, f.To = f.To, f.From
		}
	}
	if d.mayUse(kind) {
		f.Do = kind.Name
		d.s.Faults = append(d.s.Faults, f)
	}
}
