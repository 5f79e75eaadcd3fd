package etcd

import (
	"fmt"

	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// machine is the replicated state: the service, and the configuration, on which nodes must agree as well.
type machine struct {
	workload.Machine
	members   members
	confState *pb.ConfState // nil until the first change
}

func (m *machine) Digest() uint64 {
	const setBits = 21 // a third of a word for each set
	members := m.members.voters ^ m.members.outgoing<<setBits ^ m.members.learners<<(2*setBits)
	return sim.Mix(m.Machine.Digest(), uint64(members))
}

func (n *node) apply(j *job) {
	if j.snapshot != nil {
		n.install(j.snapshot)
	}
	for _, e := range j.committed {
		n.applyEntry(e)
	}
	n.serveReads()
	for _, m := range j.messages {
		n.send(m)
	}
	if j.advance {
		n.advance()
	}
	n.maybeSnapshot() // Only now, for the log may be compacted only as far as the library knows it to be applied.
}

func (n *node) applyEntry(e *pb.Entry) {
	index := e.GetIndex()
	if index <= n.restored && n.cluster.config.AsyncStorageWrites {
		return // A snapshot on the append thread has overtaken it.
	}
	if index != n.applied+1 {
		panic(fmt.Sprintf("asked to apply entry %d after entry %d", index, n.applied))
	}
	n.applied = index
	if isChange(e) {
		n.applyChange(e)
	} else {
		n.replica.Apply(index, e.Data)
	}
}

func (n *node) maybeSnapshot() {
	if !n.isSnapshotDue() {
		return
	}
	s := &n.storage
	term, err := s.Term(n.applied)
	must(err)
	n.joined = false
	if n.machine.confState == nil {
		n.machine.confState = s.confState()
	}
	metadata := &pb.SnapshotMetadata{Index: new(n.applied), Term: &term, ConfState: n.machine.confState}
	s.compact(&pb.Snapshot{Data: n.replica.Snapshot(), Metadata: metadata}, n.cluster.snapshotTrailing)
	n.env.Mark(snapshotTaken, n.applied)
}

func (n *node) isSnapshotDue() bool {
	interval := n.cluster.snapshotInterval
	last := n.storage.snapshotIndex()
	if interval == 0 || n.applied <= last {
		return false
	}
	// A new member refuses a snapshot that does not list it.
	outdated := n.joined && n.storage.snapshot != nil
	return outdated || n.applied >= last+interval
}

func (n *node) install(snapshot *pb.Snapshot) {
	index := snapshot.Metadata.GetIndex()
	if index <= n.applied {
		panic(fmt.Sprintf("asked to install a snapshot up to entry %d after entry %d", index, n.applied))
	}
	n.restore(snapshot)
	n.env.Mark(snapshotInstalled, index)
	n.serveReads()
}

func (n *node) restore(snapshot *pb.Snapshot) {
	n.applied = snapshot.Metadata.GetIndex()
	n.restored = n.applied
	n.setMembers(snapshot.Metadata.ConfState)
	must(n.replica.Restore(n.applied, snapshot.Data))
}
