package faults

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A Draw is what a kind knows when a seed makes up one of its faults.
type Draw struct {
	Nodes, Clients int // Nodes includes spares
	Byzantine      sim.NodeSet
	Lies           []Lie
	Messages       []string // the types that the target declares
	Paths          []string // and the patterns of its files

	Rand       *sim.Rand
	Timeout    time.Duration // the target's time scale
	ClockBound sim.Ratio     // the drift that the target's safety allows, or zero if it needs no bound
}

// Span returns a duration between two shares of the time scale, with each doubling about as likely as the next.
func (d *Draw) Span(low, high sim.Ratio) time.Duration {
	least := max(low.Of(d.Timeout), time.Microsecond)
	most := high.Of(d.Timeout)
	doublings := 0
	for least<<(doublings+1) < most {
		doublings++
	}
	least <<= d.Rand.IntN(doublings + 1)
	return d.Rand.Between(least.Truncate(time.Microsecond), min(2*least, most))
}

// Victim returns one node for a fault: mostly the one that fired it, if it has a trigger, or else often the leader.
func (d *Draw) Victim(f *Fault) Who {
	eighths := d.Rand.IntN(8)
	switch {
	case f.Cued() && eighths < 7:
		return That
	case eighths < 5:
		return Leader
	}
	return d.AnyNode()
}

// AnyNode returns a random node's name.
func (d *Draw) AnyNode() Who { return Name(sim.ID(1 + d.Rand.IntN(d.Nodes))) }

// Some returns a random part of a set of nodes: not none, and not all unless it has only one.
func (d *Draw) Some(among sim.NodeSet) Who {
	chosen := among & sim.NodeSet(d.Rand.Uint64())
	chosen |= sim.SetOf(among.Pick(d.Rand))
	if chosen == among && among.Len() > 1 {
		chosen &^= sim.SetOf(among.Pick(d.Rand))
	}
	return nameAll(chosen)
}

// SomeClients returns each client with even odds.
func (d *Draw) SomeClients() (who Who) {
	for k := 1; k <= d.Clients; k++ {
		if d.Rand.OneIn(2) {
			who = who.And(Name(sim.ClientID(k)))
		}
	}
	return who
}

// AnyMessage returns a random message type, or nothing if the target declares none.
func (d *Draw) AnyMessage() string {
	if len(d.Messages) == 0 {
		return ""
	}
	return sim.Pick(d.Rand, d.Messages...)
}

// drawDisk aims at one node's disk or, half the time, at some of its files, if the target names any.
func drawDisk(d *Draw, f *Fault) bool {
	if len(d.Paths) > 0 && d.Rand.OneIn(2) {
		f.Path = sim.Pick(d.Rand, d.Paths...)
	}
	return drawVictim(d, f)
}

func drawVictim(d *Draw, f *Fault) bool {
	f.Node = d.Victim(f)
	return true
}
