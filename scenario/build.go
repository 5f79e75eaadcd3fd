package scenario

import (
	"github.com/quorumsim/quorumsim/internal/engine/clients"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/judge"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/internal/engine/roster"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// The parts of a run, in the order in which they are put together: the network needs every node and client
// to be there, and the plan needs the network.

func (x *Execution) buildKernel(v *plan.Vocabulary) {
	t, s, hooks := x.target, x.scenario, hidden.In(&x.probes.hooks)
	config := kernel.Config{
		Seed: s.Seed, Sync: s.Disk.Sync, Messages: t.Messages, Observe: x.observe,
		OnlyAwaitedMarks: hidden.In(&x.probes.hooks).Observe == nil,
		Trace:            hooks.Trace, States: hooks.States, BreakAt: x.probes.BreakAt,
	}
	if len(t.Invariants) > 0 {
		config.Handled = x.inspect
		x.inspected = make([]sim.Node, v.Nodes+1)
	}
	x.sim = kernel.New(config)
	x.watch.Traced = config.Trace != nil
	hidden.In(&x.machinery).Sim = x.sim
	for id := range sim.FirstNodes(v.Nodes).All() {
		x.sim.Add(id, x.model.Start)
	}
	for id := range plan.Twins(s.Faults, v.Byzantine).All() {
		x.sim.Add(id, x.model.Start)
	}
}

func (x *Execution) buildJudges(v *plan.Vocabulary) {
	x.roster = roster.New(v.Nodes, x.scenario.Nodes)
	hidden.In(&x.machinery).Roster = x.roster
	x.progress = judge.NewProgress(v.Nodes)
	x.invariants = judge.NewInvariants(x.sim, x.target.Words, v.Nodes, v.Clients)
	if x.model.RisingEpochs {
		x.invariants.DemandRisingEpochs()
	}
}

func (x *Execution) buildClients(v *plan.Vocabulary) {
	x.workload = clients.New(x.sim, &x.clients, clients.Cluster{
		Nodes: v.Nodes, Timeout: x.model.Timeout, Service: x.target.Service(x.clients.Service),
		NewClient: x.model.Client, NewRelay: *hidden.In(&x.model.relay), SendOnce: x.model.SendOnce, FormsIn: x.model.FormsIn,
		Invoked: func(c *workload.Call) { x.invariants.Invoked(c.Client) }, Ended: x.ended,
	})
}

func (x *Execution) buildNetwork() {
	config := x.scenario.Network
	config.InOrder = config.InOrder || x.model.InOrder
	x.network = links.New(x.sim, config)
	x.network.ClientsOnce = x.model.SendOnce
	x.network.Duplicated = x.workload.Duplicated
	if x.model.FormsIn > 0 {
		x.network.Spare(x.model.FormsIn)
	}
}

func (x *Execution) buildPlan(v *plan.Vocabulary) {
	envs := x.sim.Envs()
	on := &stage.Stage{
		Sim: x.sim, Network: x.network, Nodes: envs[:len(envs)-v.Clients], Byzantine: v.Byzantine,
		CalmAt: sim.Forever, Prompt: x.workload.Prompt, OwnClients: x.model.Client != nil, Processes: v.Processes,
	}
	x.plan = plan.Start(plan.World{Vocabulary: *v, Stage: on, Roster: x.roster, Timeout: x.model.Timeout}, x.scenario.Faults)
}
