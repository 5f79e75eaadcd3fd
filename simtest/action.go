package simtest

import (
	"cmp"
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/plan"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A Fault is one that a [Cluster] has been given: its place in the scenario's plan.
type Fault int

// Inject starts any fault of the scenario file now, or sets its trigger.
// One that lasts and has no For of its own goes on until it is healed.
func (c *Cluster) Inject(f faults.Fault) Fault {
	c.t.Helper()
	now := c.Now()
	place, err := c.x.Inject(f)
	must(c.t, err)
	startedNow := !f.Cued() && f.At <= now
	if startedNow && f.For == 0 && c.target.Kind(f.Do).Lasts() {
		c.inForce = append(c.inForce, Fault(place))
	}
	c.demandRunning()
	return Fault(place)
}

// Crash kills nodes, which lose their unsynced writes. They restart when the fault is healed.
func (c *Cluster) Crash(nodes ...sim.ID) Fault {
	c.t.Helper()
	return c.Inject(faults.Fault{Do: plan.Crash.Name, Node: c.name(nodes)})
}

// Pause freezes nodes. Their clocks run on, and their input waits.
func (c *Cluster) Pause(nodes ...sim.ID) Fault {
	c.t.Helper()
	return c.Inject(faults.Fault{Do: plan.Pause.Name, Node: c.name(nodes)})
}

// Isolate cuts each of the nodes off from all others. Clients still reach it.
func (c *Cluster) Isolate(nodes ...sim.ID) Fault {
	c.t.Helper()
	return c.Inject(faults.Fault{Do: plan.Isolate.Name, Node: c.name(nodes)})
}

// Partition splits one side from the other nodes. A client that is named reaches only that side.
func (c *Cluster) Partition(side ...sim.ID) Fault {
	c.t.Helper()
	return c.Inject(faults.Fault{Do: plan.Partition.Name, Side: c.name(side)})
}

func (c *Cluster) name(ids []sim.ID) faults.Who {
	c.t.Helper()
	if len(ids) == 0 || slices.Min(ids) <= 0 {
		c.t.Fatalf("a fault needs nodes, which count from 1, and got %d", ids)
	}
	return faults.Name(ids...)
}

// Heal ends some faults or, given none, all that wait to be healed.
func (c *Cluster) Heal(some ...Fault) {
	c.t.Helper()
	if len(some) == 0 {
		some = slices.Clone(c.inForce)
	}
	for _, f := range some {
		c.demandRunning()
		must(c.t, c.x.Heal(int(f)))
		c.inForce = slices.DeleteFunc(c.inForce, func(other Fault) bool { return other == f })
	}
	c.demandRunning()
}

// An Operation is one that has been submitted.
type Operation struct {
	cluster *Cluster
	client  sim.ID
	seq     uint64
}

// Submit begins an operation, as soon as its client is free, and does not wait for it.
// The client is c1 unless the operation names another.
func (c *Cluster) Submit(op workload.Op) *Operation {
	c.t.Helper()
	c.demandRunning()
	op.Client = cmp.Or(op.Client, sim.ClientID(1))
	must(c.t, c.x.Submit(op))
	o := &Operation{cluster: c, client: op.Client}
	for _, listed := range c.x.Scenario().Workload.List {
		if listed.Client == op.Client {
			o.seq++
		}
	}
	c.demandRunning()
	return o
}

// call returns the operation as the history has it, or nil if it has not begun.
func (o *Operation) call() *workload.Call {
	for _, call := range slices.Backward(o.cluster.x.History()) {
		switch {
		case call.Client != o.client:
		case call.Seq == o.seq:
			return call
		case call.Seq < o.seq: // The client has not got so far.
			return nil
		}
	}
	return nil
}

func (o *Operation) hasEnded() bool {
	call := o.call()
	return call != nil && call.Outcome != workload.Waiting
}

// Result returns what the operation returned, if it has by now.
func (o *Operation) Result() (result string, returned bool) {
	if call := o.call(); call != nil && call.Returned() {
		return call.Result, true
	}
	return "", false
}

// Wait runs until the operation has returned. It fails the test if it has not by the target's deadline.
func (o *Operation) Wait() string {
	c := o.cluster
	c.t.Helper()
	began := c.Now()
	c.RunUntil(c.patience(), o.hasEnded)
	result, returned := o.Result()
	if !returned && o.hasEnded() {
		c.t.Fatalf("operation %d of %s has no result: %s", o.seq, o.client, o.call().Outcome)
	}
	if !returned {
		c.t.Fatalf("operation %d of %s has not returned after %s", o.seq, o.client, sim.FormatDuration(c.Now()-began))
	}
	return result
}

// Put has c1 write a key of the key-value service, and waits for that.
func (c *Cluster) Put(key, value string) {
	c.t.Helper()
	c.Submit(workload.Op{Do: "put", Key: key, Value: value}).Wait()
}

// Get has c1 read a key of the key-value service, and waits for the value.
func (c *Cluster) Get(key string) string {
	c.t.Helper()
	return c.Submit(workload.Op{Do: "get", Key: key}).Wait()
}
