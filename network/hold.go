package network

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A heldPacket has been sent, and waits to set out.
type heldPacket struct {
	sim.Packet
	link  *link
	takes time.Duration
	key   uint64
}

func (n *Network) hold(p *sim.Packet, l *link, takes time.Duration, key uint64) {
	l.held++
	n.held = append(n.held, heldPacket{*p, l, takes, key})
	n.sim.Hold(&n.held[len(n.held)-1].Packet)
}

// queuesBehind reports whether a message must wait because the link keeps order, and an earlier one is held.
func (n *Network) queuesBehind(l *link) bool { return n.config.InOrder && l.held > 0 }

// release lets the packets set out that no rule in force holds.
func (n *Network) release() {
	for i := range n.held {
		n.held[i].link.held = 0
	}
	kept := n.held[:0]
	for i := range n.held {
		h := &n.held[i]
		if n.holdsAgain(h) || n.queuesBehind(h.link) {
			h.link.held++
			kept = append(kept, *h)
		} else {
			n.transmit(&h.Packet, h.link, h.takes)
		}
	}
	clear(n.held[len(kept):])
	n.held = kept
}

// holdsAgain offers a packet to the rules in force, also those that began after it was sent.
func (n *Network) holdsAgain(h *heldPacket) bool {
	for _, r := range n.rules {
		if r.Action == Hold && r.fits(&h.Packet) && r.picks(h.key) {
			r.acted++
			return true
		}
	}
	return false
}
