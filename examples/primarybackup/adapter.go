package primarybackup

import (
	"time"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

const resendEvery = 50 * time.Millisecond

// Target is the store, as it is by default: with its bug.
var Target = &scenario.Target{
	Name: "primarybackup", Setup: setup,
	Nodes:        scenario.Sizes{Min: 2, Draw: []int{2, 3}},
	MessageTypes: []string{"Ship", "Ack"},
	Options:      []scenario.Option{{Name: "sync-first", Doc: "ship only what is durable", Type: scenario.Bool, Default: "false"}},
}

func setup(c *scenario.Config) (scenario.System, error) {
	start := func(env *sim.Env) sim.Node {
		h := &host{env: env, Log: sim.OpenLog[[]byte](env, "wal"), service: workload.NewReplica(env, c.Service.New())}
		h.store = Open(c.Nodes, h.Records(), h)
		h.store.SyncFirst = c.Bool("sync-first")
		if env.ID() == Primary {
			env.SetTimer(0, resendEvery)
		}
		return h
	}
	everyone := func(nodes int) int { return nodes }
	return scenario.System{Start: start, Timeout: 2 * resendEvery, Quorum: everyone}, nil
}

type host struct {
	*sim.Log[[]byte]
	env     *sim.Env
	service *workload.Replica
	store   *Store
}

func (h *host) Receive(from sim.ID, message any) {
	request, fromClient := message.(*workload.Request)
	switch {
	case !fromClient:
		h.store.Step(int(from), message)
	case h.env.ID() != Primary:
		workload.Redirect(h.env, request.Client, request.Seq, Primary)
	case h.service.Expect(request):
		h.store.Write(request.Entry)
	}
}

func (h *host) Timer(int) {
	h.env.SetTimer(0, resendEvery)
	h.store.Resend()
}

func (h *host) Send(to int, message any)        { h.env.Send(sim.ID(to), message) }
func (h *host) Sync()                           { h.env.Check(h.env.Sync()) }
func (h *host) Apply(number int, record []byte) { h.service.Commit(uint64(number), record) }
