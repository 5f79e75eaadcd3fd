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
	return sim.Mix(m.Machine.Digest(), uint64(m.members.voters^m.members.outgoing<<21^m.members.learners<<42))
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
	if index <= n.restored && n.k.config.AsyncStorageWrites {
		return // A snapshot on the append thread has overtaken it.
	}
	if index != n.applied+1 {
		panic(fmt.Sprintf("asked to apply entry %d after entry %d", index, n.applied))
	}
	if n.applied = index; isChange(e) {
		n.applyChange(e)
	} else {
		n.replica.Apply(index, e.Data)
	}
}

func (n *node) maybeSnapshot() {
	s := &n.storage
	// A new member refuses a snapshot that does not list it.
	due := n.applied >= s.snapshotIndex()+n.k.snapshotInterval || n.joined && s.snapshot != nil
	if n.k.snapshotInterval == 0 || n.applied <= s.snapshotIndex() || !due {
		return
	}
	term, err := s.Term(n.applied)
	must(err)
	if n.joined = false; n.machine.confState == nil {
		n.machine.confState = s.confState()
	}
	metadata := &pb.SnapshotMetadata{Index: new(n.applied), Term: &term, ConfState: n.machine.confState}
	s.compact(&pb.Snapshot{Data: n.replica.Snapshot(), Metadata: metadata}, n.k.snapshotTrailing)
	n.env.Mark(snapshotTaken, n.applied)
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
