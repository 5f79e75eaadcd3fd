package raft

import (
	"errors"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// node hosts one server for one incarnation: it is its [raft.Host].
type node struct {
	env      *sim.Env
	cluster  *cluster
	messages sim.Arena[raft.Message]
	machine  workload.Machine
	storage  storage
	server   *raft.Node // nil while it starts

	config      raft.Config // in force
	configIndex uint64
	leads       uint64 // the term that the server leads, or 0
}

func (k *cluster) start(env *sim.Env) sim.Node {
	n := &node{
		env:      env,
		cluster:  k,
		messages: sim.ArenaOf[raft.Message](env),
		machine:  k.service.New(),
		storage:  openStorage(env, k.fsync),
	}
	if k.founders.Has(env.ID()) {
		n.storage.founding = &k.founding
	}
	if k.awaitingStart.Has(env.ID()) {
		k.awaitingStart &^= sim.SetOf(env.ID())
		env.Mark(replaced)
	}
	options := k.options
	options.ID = raft.ID(env.ID())
	options.Rand = env.Rand()
	options.Host = n
	options.Storage = &n.storage
	options.StateMachine = n.machine
	server, err := raft.New(env.Now(), options)
	n.server = server
	if err == nil && k.started.Has(env.ID()) {
		n.reportMembers()
	}
	k.started |= sim.SetOf(env.ID())
	n.finish(err)
	return n
}

func (n *node) Receive(_ sim.ID, message any) {
	switch m := message.(type) {
	case *raft.Message:
		// A Byzantine node may replay a message to someone for whom it was not meant.
		if m.To == raft.ID(n.env.ID()) {
			n.finish(n.server.Step(n.env.Now(), m))
		}
	case *workload.Request:
		if m.ReadOnly && n.cluster.localReads {
			workload.Answer(n.env, m.Client, m.Seq, n.machine.Query(m.Command))
			return
		}
		request := raft.Request{Client: uint64(m.Client), Seq: m.Seq, Command: m.Command, ReadOnly: m.ReadOnly}
		n.finish(n.server.Submit(n.env.Now(), request))
	}
}

func (n *node) Timer(int) { n.finish(n.server.Tick(n.env.Now())) }

// finish ends each handler: it stops a node whose server has failed, and otherwise sets its timer.
func (n *node) finish(err error) {
	if err != nil {
		n.env.Halt(err)
		return
	}
	n.env.SetTimerAt(0, n.server.Deadline())
}

// Reconfigure implements [faults.Reconfigurer].
func (n *node) Reconfigure(c faults.Change) {
	add, remove, demote := servers(c.Add), servers(c.Remove), servers(c.Learners)
	change := raft.Change{
		Voters:   (n.config.Voters | add) &^ (remove | demote),
		Learners: (n.config.Learners | demote) &^ (remove | add),
		Joint:    c.Joint,
	}
	n.finishAsked(n.server.Reconfigure(n.env.Now(), change))
}

// TransferLeadership implements [faults.Transferrer].
func (n *node) TransferLeadership(to sim.ID) {
	n.finishAsked(n.server.Transfer(n.env.Now(), raft.ID(to)))
}

// finishAsked ends the handling of an operator's request, which the server is free to refuse.
func (n *node) finishAsked(err error) {
	if err != nil && !errors.Is(err, raft.ErrStopped) {
		n.env.Mark(operatorRefused)
		return
	}
	n.finish(err)
}

// Send implements [raft.Host].
func (n *node) Send(m *raft.Message) {
	if m.Kind == raft.AppendEntries || m.Kind == raft.InstallSnapshot || m.Kind == raft.Introduce {
		n.cluster.enrolled |= sim.SetOf(sim.ID(m.To))
	}
	sent := n.messages.New()
	*sent = *m
	n.env.Send(sim.ID(m.To), sent)
}

// Reply implements [raft.Host].
func (n *node) Reply(r raft.Reply) { workload.Answer(n.env, sim.ID(r.Client), r.Seq, r.Result) }
