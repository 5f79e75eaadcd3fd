package links

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
)

// A heldPacket has been sent, and waits to set out.
type heldPacket struct {
	kernel.Packet
	link  *link
	takes time.Duration
	key   uint64
	by    *Rule // one of the rules that hold it, or nil if it only waits behind another
}

func (n *Network) hold(p *kernel.Packet, l *link, takes time.Duration, v *verdict) {
	l.held++
	n.held = append(n.held, heldPacket{*p, l, takes, v.key, v.holder})
	n.sim.Hold(&n.held[len(n.held)-1].Packet)
}

// queuesBehind reports whether a message must wait because the link keeps order, and an earlier one is held.
func (n *Network) queuesBehind(l *link) bool { return n.config.InOrder && l.held > 0 }

// release lets the packets set out that nothing holds any more, now that a rule has ended.
func (n *Network) release(ended *Rule) {
	for i := range n.held {
		n.held[i].link.held = 0
	}
	kept := n.held[:0]
	for i := range n.held {
		h := &n.held[i]
		if h.by == ended {
			h.by = nil
		}
		behind := n.queuesBehind(h.link)
		if h.by == nil && !behind {
			h.by = n.nextHolder(h)
		}
		if h.by == nil && !behind {
			n.sim.Transmit(&h.Packet, n.inTurn(&h.Packet, h.link, h.takes))
			continue
		}
		h.link.held++
		kept = append(kept, *h)
	}
	clear(n.held[len(kept):])
	n.held = kept
}

// nextHolder offers a packet to the rules in force, also those that began after it was sent.
func (n *Network) nextHolder(h *heldPacket) *Rule {
	for _, r := range n.rules {
		if r.Action == Hold && r.picks(h.key) && r.fitsType(&h.Packet) && r.fitsLink(&h.Packet) {
			r.acted++
			return r
		}
	}
	return nil
}
