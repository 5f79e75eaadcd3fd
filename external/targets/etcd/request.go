package etcd

import (
	"bytes"
	"math"
	"slices"

	"go.etcd.io/raft/v3"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A read waits for its read index, and then for the state to reach that.
type read struct {
	request *workload.Request
	index   uint64
}

const unconfirmed = math.MaxUint64

func (n *node) submit(r *workload.Request) {
	leader := n.soft.Lead
	mayNotForward := leader != n.id && n.cluster.config.DisableProposalForwarding
	switch {
	case leader == raft.None && n.cluster.hold:
		n.held = slices.DeleteFunc(n.held, func(old *workload.Request) bool { return old.Client == r.Client })
		n.held = append(n.held, r)
	case leader == raft.None || mayNotForward:
		workload.Redirect(n.env, r.Client, r.Seq, sim.ID(leader))
	case r.ReadOnly && !n.cluster.logReads:
		n.reads = slices.DeleteFunc(n.reads, func(old read) bool { return old.request.Client == r.Client })
		n.reads = append(n.reads, read{request: r, index: unconfirmed})
		// The entry names the request, so any index that comes back with it was taken after the client began.
		n.raw.ReadIndex(r.Entry)
	default:
		n.propose(r)
	}
}

func (n *node) propose(r *workload.Request) {
	isNew := n.replica.Expect(r)
	if !isNew {
		return
	}
	if err := n.raw.Propose(r.Entry); err != nil {
		n.env.Mark(proposalDropped)
		workload.Redirect(n.env, r.Client, r.Seq, 0)
	}
}

// release submits what has waited for a leader.
func (n *node) release() {
	if change := n.heldChange; change != nil {
		n.heldChange = nil
		n.proposeChange(change)
	}
	for _, r := range n.held {
		n.submit(r)
	}
	n.held = n.held[:0]
}

func (n *node) confirmReads(states []raft.ReadState) {
	for _, s := range states {
		for i := range n.reads {
			if r := &n.reads[i]; bytes.Equal(r.request.Entry, s.RequestCtx) {
				r.index = min(r.index, s.Index)
			}
		}
	}
	n.serveReads()
}

func (n *node) serveReads() {
	waiting := n.reads[:0]
	for _, r := range n.reads {
		if r.index > n.applied {
			waiting = append(waiting, r)
			continue
		}
		n.env.Mark(readServed, r.index)
		n.replica.Read(r.request)
	}
	n.reads = waiting
}
