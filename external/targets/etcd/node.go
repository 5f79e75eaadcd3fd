package etcd

import (
	"slices"
	"time"

	"go.etcd.io/raft/v3"
	pb "go.etcd.io/raft/v3/raftpb"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// node hosts one RawNode for one incarnation.
type node struct {
	env     *sim.Env
	cluster *cluster
	id      uint64
	raw     *raft.RawNode
	ticker  ticker
	storage storage
	audit   audit

	// As of the last Ready.
	soft       raft.SoftState
	hard       hardState
	leadsTerm  uint64 // the term that it leads, or 0
	commitTerm uint64 // of the last committed entry

	gathering bool // it lets input gather until readyTimer fires
	unacked   bool // a Ready waits for Advance
	appender  thread
	applier   thread
	onSync    func(error) // the method synced, bound once to save an allocation for each sync

	machine    machine
	replica    *workload.Replica
	applied    uint64
	restored   uint64 // the index of the last snapshot that replaced the state
	joined     bool   // someone has become a member since the last snapshot
	reads      []read
	held       []*workload.Request // until there is a leader
	heldChange pb.ConfChangeI
	followUpAt time.Duration // when a leader next looks whether a change of membership needs more from it
}

const (
	tickTimer = iota
	readyTimer
	appendTimer
	applyTimer
)

func (k *cluster) start(env *sim.Env) sim.Node {
	n := &node{env: env, cluster: k, id: uint64(env.ID()), storage: openStorage(env, k.voters)}
	n.appender = thread{timer: appendTimer, delay: k.appendDelay}
	n.applier = thread{timer: applyTimer, delay: k.applyDelay}
	n.onSync = n.synced
	n.machine = machine{Machine: k.service.New(), members: members{voters: k.voters}}
	n.replica = workload.NewReplica(env, &n.machine)
	n.hard = n.storage.hard
	if n.storage.snapshot != nil {
		n.restore(n.storage.snapshot)
	} else if k.latest[n.id] != nil {
		n.reportMembers()
	}
	k.latest[n.id] = n
	n.noteSynced()

	config := k.config
	config.ID = n.id
	config.Storage = &n.storage
	config.Applied = n.applied
	config.Logger = logger{env}
	raw, err := raft.NewRawNode(&config)
	must(err)
	n.raw = raw
	n.ticker = newTicker(env, k, raw)
	n.settle()
	return n
}

// must is for errors that only a bug can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (n *node) Receive(_ sim.ID, message any) {
	n.wake()
	switch m := message.(type) {
	case *pb.Message:
		if m.GetTo() == n.id { // A Byzantine node may replay a message to someone else.
			n.step(m)
		}
	case *workload.Request:
		n.submit(m)
	}
	n.settle()
}

func (n *node) step(m *pb.Message) {
	switch m.GetType() {
	case pb.MsgVoteResp:
		if !m.GetReject() {
			n.noteVote(m)
		}
	case pb.MsgProp, pb.MsgReadIndex, pb.MsgTransferLeader:
		// Step changes these, and the network may deliver the original again.
		m = &pb.Message{Type: m.Type, To: m.To, From: m.From, Term: m.Term, Entries: slices.Clone(m.Entries)}
	}
	_ = n.raw.Step(m) // It refuses proposals that it drops and answers from strangers, which is as good as their loss.
}

func (n *node) Timer(id int) {
	n.wake()
	switch id {
	case tickTimer:
		n.followUpOnChange()
	case readyTimer:
		n.drain()
		n.gathering = false
	case appendTimer:
		n.runAppender()
	case applyTimer:
		n.runApplier()
	}
	n.settle()
}

// handle runs f as a handler. Each one begins with wake and ends with settle.
func (n *node) handle(f func()) {
	n.wake()
	f()
	n.settle()
}

func (n *node) wake() { n.ticker.catchUp(n.env.Now()) }

// settle takes what the library has ready, now or after a delay, and sets the timer for its next tick.
func (n *node) settle() {
	switch {
	case n.cluster.readyDelay == 0:
		n.drain()
	case !n.gathering && !n.unacked && n.raw.HasReady():
		n.gathering = true
		n.env.SetTimer(readyTimer, n.env.Rand().Between(0, n.cluster.readyDelay))
	}
	n.env.SetTimerAt(tickTimer, n.ticker.deadline(n.leadsTerm != 0))
}

func (n *node) send(m *pb.Message) {
	to := m.GetTo()
	if t := m.GetType(); (t == pb.MsgAppResp || t == pb.MsgVoteResp) && !m.GetReject() {
		n.auditPromise(m)
	}
	if to == n.id {
		n.step(m)
		return
	}
	n.env.Send(sim.ID(to), m)
	switch m.GetType() {
	case pb.MsgAppResp:
		if m.GetReject() {
			n.env.Mark(appendRejected, to, m.GetIndex())
		}
	case pb.MsgVoteResp:
		if m.GetReject() {
			n.env.Mark(voteRefused, to, m.GetTerm())
		}
	case pb.MsgTimeoutNow:
		n.env.Mark(handsOver, to)
	case pb.MsgSnap:
		n.env.Mark(snapshotSent, to, m.Snapshot.GetMetadata().GetIndex())
		n.reportSnapshotLater(to)
	}
}

// reportSnapshotLater stands for a transport that knows only whether its own write went through:
// a snapshot may be lost though it was sent, or arrive though its connection failed.
func (n *node) reportSnapshotLater(to uint64) {
	r := n.env.Rand()
	status := sim.Pick(r, raft.SnapshotFinish, raft.SnapshotFinish, raft.SnapshotFailure)
	n.env.After(r.Between(0, n.cluster.timeout/2), func() {
		n.handle(func() { n.raw.ReportSnapshot(to, status) })
	})
}
