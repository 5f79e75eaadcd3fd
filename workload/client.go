package workload

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A Client is the client side of a protocol. It runs at a client's address and never crashes.
type Client interface {
	sim.Node
	// Submit begins an operation. The client keeps trying until it can call the request's Complete.
	Submit(*Request)
}

// retrier is the built-in client. It sends its one request to one node, follows a redirect or two, and
// otherwise goes round the nodes in order, so that it reaches a live one in a bounded time.
type retrier struct {
	driver   *driver
	request  *Request
	asked    sim.ID // whose answer it waits for; zero while it backs off
	cursor   sim.ID // where it is in its round
	hops     int    // redirects followed in a row
	timeouts int
	backoff  int // how often its time-out has doubled
}

const (
	maxHops      = 2
	maxBackoff   = 3
	fewClients   = 4
	maxDoublings = 10 // enough for the crowding of [sim.MaxClients]
)

func (c *retrier) Submit(r *Request) {
	c.request, c.cursor, c.hops, c.timeouts = r, r.Op.To, 0, 0
	c.ask(c.cursor)
}

func (c *retrier) ask(node sim.ID) {
	c.asked = node
	c.driver.env.Send(node, c.request)
	c.driver.env.SetTimer(0, c.patience())
}

// patience is how long the client waits for an answer. In the calm phase, the more clients wait, the more each
// backs off, as real ones do: retries that outran the nodes would keep a sound cluster from ever catching up.
func (c *retrier) patience() time.Duration {
	d := c.driver
	usual := d.config.Timeout << c.backoff
	if !d.calm {
		return usual
	}
	return usual * min(1<<min(c.timeouts, maxDoublings), crowding(d.waiting))
}

// crowding is by how much so many clients must slow down to send no more than a few would.
func crowding(clients int) time.Duration {
	return time.Duration(max((clients+fewClients-1)/fewClients, 1))
}

// heardLate doubles the time-out if a write that was given up in the calm phase is answered after all.
// Otherwise a client that cannot retry would wait for ever on a sound cluster that is a little slower than it.
func (c *retrier) heardLate(seq uint64) {
	d := c.driver
	if !d.calm || seq == 0 || seq > uint64(len(d.places)) {
		return
	}
	call := d.history[d.places[seq-1]]
	if call.Abandoned && call.Op.At >= d.calmAt && call.End-call.Op.At >= d.config.Timeout<<c.backoff {
		c.backoff = min(c.backoff+1, maxBackoff)
	}
}

func (c *retrier) Receive(from sim.ID, message any) {
	r, ok := message.(*reply)
	switch {
	case !ok:
	case c.request == nil || r.seq != c.request.Seq:
		if !r.redirect {
			c.heardLate(r.seq)
		}
	case !r.redirect:
		c.driver.server = from
		c.finish().Complete(r.result)
	case from != c.asked:
	case r.leader != 0 && r.leader != from && c.hops < maxHops:
		c.hops++
		c.ask(r.leader)
	default:
		c.asked = 0
		c.driver.env.SetTimer(0, c.driver.config.Timeout/4)
	}
}

func (c *retrier) Timer(int) {
	d := c.driver
	c.cursor, c.hops = c.cursor%sim.ID(d.cluster.Nodes)+1, 0
	if c.asked != 0 {
		c.timeouts++
		tired := !d.calm && c.timeouts == d.config.Attempts
		if tired || d.cluster.SendOnce && !c.request.ReadOnly {
			d.server = c.cursor
			d.abandon(c.finish().Seq)
			return
		}
		d.sim.Reach("client retried")
	}
	c.ask(c.cursor)
}

func (c *retrier) finish() *Request {
	r := c.request
	c.request = nil
	c.driver.env.StopTimer(0)
	return r
}
