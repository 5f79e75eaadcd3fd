package etcd

import (
	"slices"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"
)

// A job is the work in a Ready, or in a message to a storage thread.
type job struct {
	record
	mustSync  bool
	messages  []*pb.Message // wait for the record or, with no record, for the committed entries
	committed []*pb.Entry
	advance   bool // Advance waits for the committed entries
}

// drain takes one Ready after another, until there is none or one has to wait for Advance.
func (n *node) drain() {
	for !n.unacked && n.raw.HasReady() {
		rd := n.raw.Ready()
		sameVote := n.observe(&rd)
		if len(rd.ReadStates) > 0 {
			n.confirmReads(rd.ReadStates)
		}
		if rd.SoftState != nil && rd.Lead != raft.None {
			n.release()
		}
		if n.cluster.config.AsyncStorageWrites {
			n.dispatch(rd.Messages)
		} else {
			n.store(&rd, sameVote)
		}
	}
}

// store begins the work in a Ready that the library waits to have acknowledged by Advance.
func (n *node) store(rd *raft.Ready, sameVote bool) {
	n.unacked = true
	j := job{
		record:    newRecord(hardStateOf(rd), rd.Entries, rd.Snapshot),
		messages:  rd.Messages,
		committed: rd.CommittedEntries,
	}
	j.mustSync = rd.MustSync || j.snapshot != nil
	if n.cluster.earlySend && j.mustSync && sameVote && n.leadsTerm != 0 {
		j.messages = n.sendAppends(j.messages)
	}
	switch {
	case j.empty():
		n.stored(&j)
	case n.cluster.threads:
		n.enqueue(&n.appender, &j)
	default:
		n.storeNow(&j)
	}
}

func hardStateOf(rd *raft.Ready) hardState {
	return hardState{term: rd.GetTerm(), vote: rd.GetVote(), commit: rd.GetCommit()}
}

// sendAppends sends what need not wait for the leader's own disk (thesis §10.2.1), and returns the rest.
func (n *node) sendAppends(messages []*pb.Message) (rest []*pb.Message) {
	for _, m := range messages {
		if m.GetType() == pb.MsgApp {
			n.send(m)
		} else {
			rest = append(rest, m)
		}
	}
	return rest
}

// dispatch routes messages under AsyncStorageWrites, where the work for the disk comes as messages too.
func (n *node) dispatch(messages []*pb.Message) {
	for _, m := range messages {
		switch m.GetTo() {
		case raft.LocalAppendThread:
			hard := hardState{term: m.GetTerm(), vote: m.GetVote(), commit: m.GetCommit()}
			r := newRecord(hard, m.Entries, m.Snapshot)
			n.enqueue(&n.appender, &job{record: r, mustSync: len(m.Responses) > 0, messages: m.Responses})
		case raft.LocalApplyThread:
			n.enqueue(&n.applier, &job{committed: m.Entries, messages: m.Responses})
		default:
			n.send(m)
		}
	}
}

func (n *node) write(r *record) {
	if len(r.entries) > 0 && r.snapshot == nil && r.entries[0].GetIndex() <= n.storage.last() {
		n.env.Mark(logTruncated, r.entries[0].GetIndex())
	}
	n.storage.write(r)
}

func (n *node) storeNow(j *job) {
	n.write(&j.record)
	if j.mustSync {
		if err := n.env.Sync(); err != nil {
			n.env.Halt(err)
			return
		}
		n.noteSynced()
	}
	n.stored(j)
}

// stored goes on with a job whose record is as durable as it has to be.
func (n *node) stored(j *job) {
	async := n.cluster.config.AsyncStorageWrites
	if async && j.snapshot != nil {
		n.install(j.snapshot)
	}
	for _, m := range j.messages {
		n.send(m)
	}
	if async {
		return
	}
	j.messages = nil
	j.advance = true
	switch {
	case j.snapshot == nil && len(j.committed) == 0:
		n.advance()
	case !n.cluster.threads:
		n.apply(j)
	default:
		// Advance tells the library that a change of membership is in force, so it must wait for one.
		if n.cluster.earlyAdvance && j.snapshot == nil && !slices.ContainsFunc(j.committed, isChange) {
			j.advance = false
			n.advance()
		}
		n.enqueue(&n.applier, j)
	}
}

func (n *node) advance() {
	n.raw.Advance(raft.Ready{})
	n.unacked = false
}
