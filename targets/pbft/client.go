package pbft

import (
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// client hosts the protocol's client. Operations start in order, so a ticket is its operation's number.
type client struct {
	port
	client  *pbft.Client
	open    []*workload.Request
	started int // of open; the rest wait for room in the window
}

func (k *cluster) startClient(env *sim.Env, retry time.Duration) *client {
	config := k.config
	config.RetryInterval = retry
	c := &client{port: port{env}}
	var err error
	c.client, err = pbft.NewClient(config, k.member(env, c), 0)
	env.Check(err)
	return c
}

func (c *client) Submit(r *workload.Request) {
	c.open = append(c.open, r)
	c.finish()
}

func (c *client) Receive(_ sim.ID, message any) {
	result, done := c.client.Step(c.env.Now(), message.(*pbft.Message))
	if done {
		i := slices.IndexFunc(c.open, func(r *workload.Request) bool { return r.Seq == uint64(result.Ticket) })
		request := c.open[i]
		c.open = slices.Delete(c.open, i, i+1)
		c.started--
		request.Complete(result.Value)
	}
	c.finish()
}

func (c *client) Timer(int) {
	c.client.Tick(c.env.Now())
	c.finish()
}

// finish ends each handler: it starts the operations for which there is room, and sets the timer.
func (c *client) finish() {
	for c.started < len(c.open) {
		err := c.start(c.open[c.started])
		if err != nil {
			break
		}
		c.started++
	}
	c.env.SetTimerAt(0, c.client.Deadline())
}

func (c *client) start(r *workload.Request) (err error) {
	if r.ReadOnly {
		_, err = c.client.Query(c.env.Now(), r.Command)
	} else {
		_, err = c.client.Submit(c.env.Now(), r.Command)
	}
	return err
}

func (c *client) Event(e pbft.Event) { mark(c.env, &e) }
