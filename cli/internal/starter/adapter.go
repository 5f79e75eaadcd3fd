package starter

import (
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Target tells the simulator how to start a node.
var Target = &scenario.Target{
	Name:         "starter",
	MessageTypes: []string{"Campaign", "Vote", "Replicate", "Stored"}, // for faults to aim at
	Setup:        setup,
}

func setup(c *scenario.Config) (scenario.System, error) {
	start := func(env *sim.Env) sim.Node {
		h := &host{env: env, disk: sim.OpenLog[State](env, "state"), service: workload.NewReplica(env, c.Service.New())}
		h.node = NewNode(int(env.ID()), c.Nodes, h.disk.Last(), h)
		return h
	}
	return scenario.System{Start: start, Timeout: Timeout}, nil
}

// A host is one node from its start to its crash. It passes the simulator's calls in, and the node's calls out.
type host struct {
	env     *sim.Env
	disk    *sim.Log[State]
	service *workload.Replica // applies entries, recognises retries and answers clients
	node    *Node
}

func (h *host) Receive(from sim.ID, message any) {
	request, fromClient := message.(*workload.Request)
	switch {
	case !fromClient:
		h.node.Step(int(from), message)
	case h.node.Leader != int(h.env.ID()):
		workload.Redirect(h.env, request.Client, request.Seq, sim.ID(h.node.Leader))
	case h.service.Expect(request):
		h.node.Propose(request.Entry)
	}
}

func (h *host) Timer(int)                       { h.node.Tick() }
func (h *host) Send(to int, message any)        { h.env.Send(sim.ID(to), message) }
func (h *host) SetTimer(after time.Duration)    { h.env.SetTimer(0, after) }
func (h *host) Random(n int) int                { return h.env.Rand().IntN(n) }
func (h *host) Elected(term int)                { h.env.Leads(uint64(term)) }
func (h *host) Decided(index int, entry []byte) { h.service.Commit(uint64(index), entry) }

func (h *host) Save(state State) {
	h.disk.Replace(state)
	h.env.Check(h.env.Sync()) // If a fault makes it fail, the node stops as in a crash.
}
