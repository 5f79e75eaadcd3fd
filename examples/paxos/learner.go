package paxos

import "slices"

// A learner keeps what has been chosen. It stores nothing: after a restart it is told again.
type learner struct {
	delivered [][]byte          // by slot-1
	early     map[uint64][]byte // chosen beyond a gap
}

// Delivered returns how many slots have been delivered.
func (l *learner) Delivered() uint64 { return uint64(len(l.delivered)) }

func (n *Node) learn(m Chosen) {
	if n.early == nil {
		n.early = map[uint64][]byte{}
	}
	for i, value := range m.Values {
		slot := m.From + uint64(i)
		if slot > n.Delivered() {
			n.early[slot] = value
		}
	}
	for {
		slot := n.Delivered() + 1
		value, chosen := n.early[slot]
		if !chosen {
			return
		}
		delete(n.early, slot)
		n.delivered = append(n.delivered, value)
		n.config.Host.Deliver(slot, value)
	}
}

func (n *Node) onFetch(from int, m Fetch) {
	if m.From <= n.Delivered() {
		n.config.Host.Send(from, Chosen{m.From, slices.Clip(n.delivered[m.From-1:])})
	}
}
