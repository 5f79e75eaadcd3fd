package etcd

import (
	"fmt"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// These are the steps of Raft's safety argument (§5.4.3). One of them breaks well before two nodes disagree,
// which may take several more faults.
var invariants = []scenario.Invariant{
	{Name: "promises", Check: checkPromises},
	{Name: "commitment", Check: checkCommitment},
}

// audit is what a node keeps for the invariants. They read it only once the node's effects have happened.
type audit struct {
	synced     hardState
	syncedLast uint64
	breach     error

	voteTerm uint64      // the last term in which it was granted a vote
	backers  sim.NodeSet // in that term

	// The commits past countedFrom are its own decisions, as leader in the present configuration.
	countedFrom uint64
	counted     entryID // the last of those
	countedIn   members // the configuration then
}

// checkPromises demands that nodes keep the votes and acknowledgements that they give, and lead only by those they get.
func checkPromises(nodes []sim.Node) error {
	for _, each := range nodes {
		if n, ok := each.(*node); ok && n.audit.breach != nil {
			return n.audit.breach
		}
	}
	return nil
}

func (n *node) breach(format string, args ...any) {
	if n.audit.breach == nil {
		n.audit.breach = fmt.Errorf("%s %s", n.env.Name(), fmt.Sprintf(format, args...))
	}
}

func (n *node) noteSynced() {
	n.audit.synced = n.storage.hard
	n.audit.syncedLast = n.storage.last()
}

// auditHardState demands that a node never takes back a term, a vote or a commit.
func (n *node) auditHardState(before, after hardState) {
	switch {
	case after.term < before.term:
		n.breach("goes back from term %d to %d", before.term, after.term)
	case after.term == before.term && before.vote != 0 && after.vote != before.vote:
		n.breach("changes its vote in term %d from %s to %s", after.term, sim.ID(before.vote), sim.ID(after.vote))
	case after.commit < before.commit:
		n.breach("goes back from commit index %d to %d", before.commit, after.commit)
	}
}

// auditPromise demands that a vote or an acknowledgement, also to the node itself, would survive a crash.
func (n *node) auditPromise(m *pb.Message) {
	a := &n.audit
	switch {
	case m.GetTerm() < a.synced.term:
	case m.GetType() == pb.MsgVoteResp && (a.synced.term != m.GetTerm() || a.synced.vote != m.GetTo()):
		n.breach("grants %s a vote in term %d that is not on its disk", sim.ID(m.GetTo()), m.GetTerm())
	case m.GetType() == pb.MsgAppResp && m.GetIndex() > a.syncedLast:
		n.breach("acknowledges index %d, but its log on disk ends at %d", m.GetIndex(), a.syncedLast)
	}
}

func (n *node) noteVote(m *pb.Message) {
	a := &n.audit
	if m.GetTerm() > a.voteTerm {
		a.voteTerm = m.GetTerm()
		a.backers = 0
	}
	if m.GetTerm() == a.voteTerm {
		a.backers |= sim.SetOf(sim.ID(m.GetFrom()))
	}
}

func (n *node) auditElection(term uint64) {
	a := &n.audit
	var backers sim.NodeSet
	if a.voteTerm == term {
		backers = a.backers
	}
	if a.synced.term == term && a.synced.vote == n.id {
		backers |= sim.SetOf(n.env.ID())
	}
	if !n.machine.members.quorum(backers) {
		n.breach("leads term %d without the votes of a quorum", term)
	}
}

// checkCommitment demands that what a leader commits is stored by a quorum, and in every log that would win
// an election against it.
func checkCommitment(nodes []sim.Node) error {
	for _, each := range nodes {
		n, ok := each.(*node)
		if !ok {
			continue
		}
		k := n.cluster
		a := &n.audit
		if a.counted.index > k.committed.index {
			k.committed = a.counted
			if holders := k.holders(a.counted); !a.countedIn.quorum(holders) {
				return fmt.Errorf("%s commits index %d, which no quorum has stored (it is on: %s)", n.env.Name(), a.counted.index, holders)
			}
		}
		if e := k.committed; n.storage.lastTerm > e.term && !n.storage.holds(e) {
			return fmt.Errorf("the log of %s has reached term %d without the committed entry of term %d at index %d",
				n.env.Name(), n.storage.lastTerm, e.term, e.index)
		}
	}
	return nil
}

func (k *cluster) holders(e entryID) (holders sim.NodeSet) {
	for id, n := range k.latest {
		if n != nil && n.storage.holds(e) {
			holders |= sim.SetOf(sim.ID(id))
		}
	}
	return holders
}
