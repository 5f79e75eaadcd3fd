package etcd

import (
	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
	"google.golang.org/protobuf/proto"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

type members struct{ voters, outgoing, learners sim.NodeSet }

func (m members) all() sim.NodeSet     { return m.voters | m.outgoing | m.learners }
func (m members) votes(id sim.ID) bool { return (m.voters | m.outgoing).Has(id) }

func (m members) quorum(some sim.NodeSet) bool {
	majority := func(of sim.NodeSet) bool { return of == 0 || (some&of).Len() > of.Len()/2 }
	return majority(m.voters) && majority(m.outgoing)
}

func setOf(ids []uint64) (set sim.NodeSet) {
	for _, id := range ids {
		set |= sim.SetOf(sim.ID(id))
	}
	return set
}

func isChange(e *pb.Entry) bool { return e.GetType() != pb.EntryNormal }

func decodeChange(e *pb.Entry) *pb.ConfChangeV2 {
	if e.GetType() == pb.EntryConfChange {
		old := new(pb.ConfChange)
		must(proto.Unmarshal(e.Data, old))
		return old.AsV2()
	}
	change := new(pb.ConfChangeV2)
	must(proto.Unmarshal(e.Data, change))
	return change
}

// Reconfigure implements [faults.Reconfigurer]. Whether a change may begin now is left to the library.
func (n *node) Reconfigure(c faults.Change) {
	change := new(pb.ConfChangeV2)
	add := func(kind pb.ConfChangeType, nodes sim.NodeSet) {
		for id := range nodes.All() {
			change.Changes = append(change.Changes, &pb.ConfChangeSingle{Type: &kind, NodeId: new(uint64(id))})
		}
	}
	add(pb.ConfChangeAddNode, c.Add)
	add(pb.ConfChangeAddLearnerNode, c.Learners)
	add(pb.ConfChangeRemoveNode, c.Remove)
	var proposal pb.ConfChangeI = change
	switch {
	case c.Joint && n.cluster.autoLeave:
		change.Transition = pb.ConfChangeTransitionJointImplicit.Enum()
	case c.Joint:
		change.Transition = pb.ConfChangeTransitionJointExplicit.Enum()
	case n.cluster.oldChanges:
		proposal = &pb.ConfChange{Type: change.Changes[0].Type, NodeId: change.Changes[0].NodeId}
	}
	n.handle(func() { n.proposeChange(proposal) })
}

func (n *node) proposeChange(change pb.ConfChangeI) {
	if n.soft.Lead == raft.None && n.cluster.hold {
		n.heldChange = change
		return
	}
	if err := n.raw.ProposeConfChange(change); err != nil {
		n.env.Mark(proposalDropped)
	}
}

// How many election timeouts a host may take to follow up on a change, and then waits before it tries again.
const (
	slowFollowUpTimeouts  = 4
	followUpRetryTimeouts = 2
)

// applyChange puts a committed change in force, unless it would leave too few voters: that is for the host to refuse.
func (n *node) applyChange(e *pb.Entry) {
	change := decodeChange(e)
	before := n.machine.members
	voters := before.voters
	for _, c := range change.Changes {
		node := sim.SetOf(sim.ID(c.GetNodeId()))
		if c.GetType() == pb.ConfChangeAddNode {
			voters |= node
		} else {
			voters &^= node
		}
	}
	if voters.Len() < min(n.cluster.minVoters, before.voters.Len()) {
		return
	}
	n.audit.countedFrom = n.raw.BasicStatus().GetCommit()
	n.setMembers(n.raw.ApplyConfChange(change))
	n.env.State(n.applied, n.machine.Digest())
	if newcomers := n.machine.members.all() &^ before.all(); newcomers != 0 {
		n.joined = true
	}
	// A host may be quick or slow to follow up, and a slow one leaves the cluster longer in between.
	longestDelay := sim.Pick(n.env.Rand(), n.cluster.timeout, slowFollowUpTimeouts*n.cluster.timeout)
	n.followUpAt = n.env.Now() + n.env.Rand().Between(0, longestDelay)
	n.observeChange(before, n.machine.members)
}

func (n *node) setMembers(c *pb.ConfState) {
	n.machine.confState = c
	n.machine.members = members{voters: setOf(c.Voters), outgoing: setOf(c.VotersOutgoing), learners: setOf(c.Learners)}
	n.reportMembers()
}

func (n *node) reportMembers() {
	m := n.machine.members
	n.env.Members(m.voters, m.outgoing, m.learners)
}

// followUpOnChange does, now and then, what the library leaves to a leader's host after a change of membership.
func (n *node) followUpOnChange() {
	m := n.machine.members
	if n.leadsTerm == 0 || n.env.Now() < n.followUpAt {
		return
	}
	n.followUpAt = n.env.Now() + followUpRetryTimeouts*n.cluster.timeout
	switch {
	case !m.votes(n.env.ID()) && !n.cluster.config.StepDownOnRemoval:
		n.raw.TransferLeader(uint64(m.voters.Pick(n.env.Rand())))
	case m.outgoing != 0 && !n.cluster.autoLeave:
		n.proposeChange(new(pb.ConfChangeV2))
	}
}
