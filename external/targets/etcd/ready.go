package etcd

import (
	"slices"
	"time"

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

// drain takes each Ready that it may.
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
		if n.k.config.AsyncStorageWrites {
			n.dispatch(rd.Messages)
			continue
		}
		j := job{
			record:   newRecord(hardState{rd.GetTerm(), rd.GetVote(), rd.GetCommit()}, rd.Entries, rd.Snapshot),
			messages: rd.Messages, committed: rd.CommittedEntries,
		}
		j.mustSync, n.unacked = rd.MustSync || j.snapshot != nil, true
		if n.k.earlySend && j.mustSync && sameVote && n.led != 0 {
			j.messages = n.sendAppends(j.messages)
		}
		switch {
		case j.empty():
			n.stored(&j)
		case n.k.threads:
			n.enqueue(&n.appender, &j)
		default:
			n.storeNow(&j)
		}
	}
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

func (n *node) dispatch(messages []*pb.Message) {
	for _, m := range messages {
		switch m.GetTo() {
		case raft.LocalAppendThread:
			r := newRecord(hardState{m.GetTerm(), m.GetVote(), m.GetCommit()}, m.Entries, m.Snapshot)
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
	if n.write(&j.record); j.mustSync {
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
	async := n.k.config.AsyncStorageWrites
	if async && j.snapshot != nil {
		n.install(j.snapshot)
	}
	for _, m := range j.messages {
		n.send(m)
	}
	switch j.messages, j.advance = nil, true; {
	case async:
	case j.snapshot == nil && len(j.committed) == 0:
		n.advance()
	case !n.k.threads:
		n.apply(j)
	default:
		// Advance tells the library that a change of membership is in force, so it must wait for one.
		if n.k.earlyAdvance && j.snapshot == nil && !slices.ContainsFunc(j.committed, isChange) {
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

// A thread works through its jobs in order, a few at a time, while the node goes on taking input.
type thread struct {
	timer  int
	delay  time.Duration
	jobs   []job
	begun  int
	busy   bool
	stalls int // faults that keep it from working
}

func (n *node) enqueue(t *thread, j *job) {
	t.jobs = append(t.jobs, *j)
	n.schedule(t)
}

func (n *node) schedule(t *thread) {
	if !t.busy && t.stalls == 0 && len(t.jobs) > 0 {
		t.busy = true
		n.env.SetTimer(t.timer, n.env.Rand().Between(0, t.delay))
	}
}

// begin returns how many of its jobs a thread does next.
func (n *node) begin(t *thread) int {
	if t.begun = 0; t.stalls == 0 {
		t.begun = 1 + n.env.Rand().IntN(len(t.jobs))
	}
	return t.begun
}

// finish ends the jobs that a thread has begun, and lets it go on.
func (n *node) finish(t *thread, end func(*node, *job)) {
	for i := range t.begun {
		end(n, &t.jobs[i])
	}
	t.jobs, t.busy = slices.Delete(t.jobs, 0, t.begun), false
	n.schedule(t)
}

func (n *node) runAppender() {
	t, mustSync := &n.appender, false
	for i := range n.begin(t) {
		n.write(&t.jobs[i].record)
		mustSync = mustSync || t.jobs[i].mustSync
	}
	if mustSync {
		n.env.StartSync(n.onSync)
	} else {
		n.finish(t, (*node).stored)
	}
}

func (n *node) synced(err error) {
	if err != nil {
		n.env.Halt(err)
		return
	}
	n.noteSynced()
	n.handle(func() { n.finish(&n.appender, (*node).stored) })
}

func (n *node) runApplier() {
	n.begin(&n.applier)
	n.finish(&n.applier, (*node).apply)
}
