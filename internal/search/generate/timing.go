package generate

import (
	"time"

	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// drawNetwork draws the network as it is without faults.
func (d *draft) drawNetwork() {
	n, r := &d.s.Network, d.Rand
	longest := d.percentOfTimeout(longestLatency.pick(r))
	n.Latency = rangeUpTo(longest, time.Duration(latencySpread.pick(r)))
	n.Distribution = latencyShape.pick(r)
	n.InOrder = !d.model.InOrder && orderedLinks.comesUp(r)
	n.Encode = d.target.Messages.Recode != nil && encodeMessages.comesUp(r)
	if slowSender.comesUp(r) {
		sender := sim.ID(1 + r.IntN(d.s.Nodes))
		n.Links = []network.Link{{From: sender, Latency: d.rangeOf(slowSenderLatency)}}
	}
}

func (d *draft) drawDisk() {
	slow := slowSyncs
	if d.target.Processes {
		slow = slowProgramSyncs
	}
	if slow.comesUp(d.Rand) {
		longest := d.percentOfTimeout(longestSync.pick(d.Rand))
		d.s.Disk.Sync = rangeUpTo(longest, syncSpread)
	}
}

// rangeUpTo returns the range whose longest time is spread times its shortest.
func rangeUpTo(longest, spread time.Duration) sim.Range {
	return sim.Range{Min: (longest / spread).Truncate(time.Microsecond), Max: longest}
}

// drawLength draws when the episodes may begin, and when the calm phase does.
func (d *draft) drawLength() {
	d.warmUp = d.timeouts(warmUp.pick(d.Rand))
	d.setCalm(d.warmUp + d.timeouts(faultyTime.pick(d.Rand)))
	d.warmUp = min(d.warmUp, d.s.Calm/2) // The run may have been asked to be short.
}

func (d *draft) setCalm(drawn time.Duration) {
	d.s.Calm = drawn
	if d.fixed.Duration != 0 {
		d.s.Calm = d.fixed.Duration
	}
}

// forWholeRun raises a number of episodes or faults if the run was asked to be longer than usual.
func (d *draft) forWholeRun(count int) int {
	stretches := int(d.s.Calm / (stretchLength * d.Timeout))
	return count * min(max(stretches, 1), mostStretches)
}
