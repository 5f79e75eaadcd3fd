package paxos

import "slices"

// A proposer is one attempt to lead.
type proposer struct {
	ballot   Ballot
	promised quorum
	leads    bool
	first    uint64     // the slots before it were known to be chosen
	slots    []proposal // from first on
}

func (p *proposer) nextSlot() uint64 { return p.first + uint64(len(p.slots)) }

// A proposal is the vote with the highest ballot so far, until the proposer leads, and then its own.
type proposal struct {
	Vote
	accepted quorum
}

// A quorum is the nodes that have answered.
type quorum []int

// add reports whether this answer is the one that makes a majority.
func (q *quorum) add(node, nodes int) bool {
	if slices.Contains(*q, node) {
		return false
	}
	*q = append(*q, node)
	return len(*q) == nodes/2+1
}

func (n *Node) stand() error {
	nodes := Ballot(n.config.Nodes)
	round := n.highest/nodes + 1
	b := round*nodes + Ballot(n.config.ID-1)
	n.hear(b)
	// Having promised the ballot to itself, the node cannot use it again after a crash.
	if err := n.store(Vote{Ballot: b}); err != nil {
		return err
	}
	n.proposer = &proposer{ballot: b, first: n.Delivered() + 1}
	n.config.Logger.Debug("standing for leader", "ballot", b)
	n.broadcast(Prepare{b, n.proposer.first})
	return nil
}

func (n *Node) onPromise(from int, m Promise) {
	p := n.proposer
	if p == nil || p.leads || m.Ballot != p.ballot {
		return
	}
	// A value that may have been chosen is that of the highest vote in any majority.
	for _, v := range m.Votes {
		for p.nextSlot() <= v.Slot {
			p.slots = append(p.slots, proposal{})
		}
		slot := &p.slots[v.Slot-p.first]
		if v.Ballot > slot.Ballot {
			slot.Vote = v
		}
	}
	if !p.promised.add(from, n.config.Nodes) {
		return
	}
	p.leads = true
	for i := range p.slots {
		p.slots[i].Ballot = p.ballot
		p.slots[i].Slot = p.first + uint64(i)
	}
	n.config.Logger.Info("elected", "ballot", p.ballot, "open", len(p.slots))
	n.config.Host.Elected(p.ballot)
	n.heartbeat()
}

// Propose tries to get a value chosen, which it may not be, and reports false if the node does not lead.
// The value must not be changed afterwards.
func (n *Node) Propose(value []byte) bool {
	if !n.Leads() {
		return false
	}
	p := n.proposer
	v := Vote{p.ballot, p.nextSlot(), value}
	p.slots = append(p.slots, proposal{Vote: v})
	n.broadcast(Accept(v))
	return true
}

// heartbeat also asks again for the votes that are missing.
func (n *Node) heartbeat() {
	p := n.proposer
	n.broadcast(Heartbeat{p.ballot, n.Delivered()})
	for slot := n.Delivered() + 1; slot < p.nextSlot(); slot++ {
		if _, chosen := n.early[slot]; !chosen {
			n.broadcast(Accept(p.slots[slot-p.first].Vote))
		}
	}
}

func (n *Node) onAccepted(from int, m Accepted) {
	if !n.Leads() || m.Ballot != n.proposer.ballot {
		return
	}
	slot := &n.proposer.slots[m.Slot-n.proposer.first]
	if slot.accepted.add(from, n.config.Nodes) {
		n.broadcast(Chosen{m.Slot, [][]byte{slot.Value}})
	}
}
