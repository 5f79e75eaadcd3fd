package dbft

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A client sends its request to every validator, and believes a result that more than the
// faulty ones report.
type client struct {
	env        *sim.Env
	validators int
	timeout    time.Duration

	request *workload.Request
	results map[string]sim.NodeSet
}

func (c *client) Submit(r *workload.Request) {
	c.request = r
	c.results = map[string]sim.NodeSet{}
	c.broadcast()
}

func (c *client) Timer(int) { c.broadcast() }

func (c *client) broadcast() {
	for id := range sim.FirstNodes(c.validators).All() {
		c.env.Send(id, c.request)
	}
	c.env.SetTimer(0, c.timeout)
}

func (c *client) Receive(from sim.ID, message any) {
	r, ok := message.(receipt)
	if !ok || c.request == nil || r.seq != c.request.Seq {
		return
	}
	c.results[r.result] |= sim.SetOf(from)
	if c.results[r.result].Len() > tolerated(c.validators) {
		request := c.request
		c.request = nil
		c.env.StopTimer(0)
		request.Complete([]byte(r.result))
	}
}
