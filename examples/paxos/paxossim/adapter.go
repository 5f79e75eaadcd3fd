// Package paxossim is all that it takes to simulate package paxos.
package paxossim

import (
	"time"

	"github.com/quorumsim/quorumsim/examples/paxos"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

const tick = 25 * time.Millisecond

// Target is Multi-Paxos, with any service on top.
var Target = &scenario.Target{
	Name: "paxos", Setup: setup,
	MessageTypes: []string{"Prepare", "Promise", "Accept", "Accepted", "Reject", "Heartbeat", "Fetch", "Chosen"},
}

func setup(c *scenario.Config) (scenario.System, error) {
	start := func(env *sim.Env) sim.Node {
		h := &host{env: env, disk: sim.OpenLog[paxos.Vote](env, "wal"), service: workload.NewReplica(env, c.Service.New())}
		config := paxos.Config{ID: int(env.ID()), Nodes: c.Nodes, Host: h, Rand: env.Rand(), Logger: env.Logger()}
		h.node = paxos.New(config, h.disk.Records())
		env.SetTimer(0, tick)
		return h
	}
	return scenario.System{Start: start, Timeout: paxos.ElectionTicks * tick}, nil
}

type host struct {
	env     *sim.Env
	disk    *sim.Log[paxos.Vote]
	service *workload.Replica
	node    *paxos.Node
}

func (h *host) Receive(from sim.ID, message any) {
	request, fromClient := message.(*workload.Request)
	if !fromClient {
		h.env.Check(h.node.Step(int(from), message))
		return
	}
	if h.service.Expect(request) && !h.node.Propose(request.Entry) {
		workload.Redirect(h.env, request.Client, request.Seq, sim.ID(h.node.Leader()))
	}
}

func (h *host) Timer(int) {
	h.env.SetTimer(0, tick)
	h.env.Check(h.node.Tick())
}

func (h *host) Store(record paxos.Vote) error {
	h.disk.Append(record)
	return h.env.Sync()
}

func (h *host) Send(to int, m paxos.Message)      { h.env.Send(sim.ID(to), m) }
func (h *host) Deliver(slot uint64, value []byte) { h.service.Commit(slot, value) }
func (h *host) Elected(b paxos.Ballot)            { h.env.Leads(uint64(b)) }
