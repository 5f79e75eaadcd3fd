package clients

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/wire"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// retrier is the built-in client. It sends its one request to one node, follows a redirect or two, and
// otherwise goes round the nodes in order, so that it reaches a live one in a bounded time.
type retrier struct {
	driver *driver
	attempts

	backoff  int                      // how often its time-out has doubled
	timedOut map[uint64]time.Duration // by number, how long it waited for each write of the calm phase that it gave up
}

// attempts is what the client knows of the operation in progress.
type attempts struct {
	request  *workload.Request // nil if there is none
	asked    sim.ID            // whose answer it waits for; zero while it pauses
	cursor   sim.ID            // where it is in its round
	hops     int               // redirects followed in a row
	sent     int
	timeouts int
	strays   bool // a copy of the request other than the latest may take effect
}

const (
	maxHops         = 2 // nodes that redirect to each other must not hold the client
	maxBackoff      = 3
	fewClients      = 4  // as many as any sound cluster keeps up with
	maxDoublings    = 10 // enough for the crowding of [sim.MaxClients]
	coldRoundTrips  = 8  // for TCP, TLS, a session and the request; each takes at most one of the target's time-outs
	pausesInTimeout = 4  // after a redirect that leads nowhere, it pauses for this part of its time-out

	retryTimer = 0
)

func (c *retrier) Submit(r *workload.Request) {
	c.attempts = attempts{request: r, cursor: r.Op.To}
	c.ask(c.cursor)
}

func (c *retrier) ask(node sim.ID) {
	c.asked = node
	c.sent++
	if c.driver.relay == nil {
		c.driver.env.Send(node, c.request)
	} else {
		c.askThroughRelay(node)
	}
	c.driver.env.SetTimer(retryTimer, c.patience())
}

// askThroughRelay doubles the time-out if the relay is restarted in the calm phase. It then has to connect anew,
// and would never get an answer from a sound cluster if that took longer than the client waits.
func (c *retrier) askThroughRelay(node sim.ID) {
	d := c.driver
	restarted := d.relay.Ask(node, c.request)
	if restarted && d.calm && c.timeout() < coldRoundTrips*d.cluster.Timeout {
		c.backoff++
		d.slowest = max(d.slowest, c.timeout())
	}
}

// patience is how long the client waits for an answer. In the calm phase, the more clients wait, the more each
// backs off, as real ones do: retries that outran the nodes would keep a sound cluster from ever catching up.
func (c *retrier) patience() time.Duration {
	if !c.driver.calm {
		return c.timeout()
	}
	doubled := time.Duration(1) << min(c.timeouts, maxDoublings)
	return c.timeout() * min(doubled, crowding(c.driver.waiting))
}

func (c *retrier) timeout() time.Duration { return c.driver.config.Timeout << c.backoff }

// crowding is by how much so many clients must slow down to send no more than a few would.
func crowding(clients int) time.Duration {
	return time.Duration(max((clients+fewClients-1)/fewClients, 1))
}

func (c *retrier) Receive(from sim.ID, message any) {
	reply, ok := message.(*wire.Reply)
	if !ok {
		return
	}
	if c.request == nil || reply.Seq != c.request.Seq {
		c.heardLate(reply)
		return
	}
	switch reply.Kind {
	case wire.Answer:
		c.finish(from).Complete(reply.Result)
	case wire.Redirect:
		c.redirected(from, reply.Leader)
	case wire.Failure:
		c.refused(from, reply.Reason)
	case wire.Doubt:
		c.finish(c.nextInRound()).GiveUp(reply.Reason)
	}
}

// heardLate doubles the time-out if a write that timed out in the calm phase is answered after all.
// Otherwise a client that cannot retry would wait for ever on a sound cluster that is a little slower than it.
func (c *retrier) heardLate(reply *wire.Reply) {
	waited, known := c.timedOut[reply.Seq]
	if known && reply.Kind == wire.Answer && waited >= c.timeout() && c.backoff < maxBackoff {
		c.backoff++
	}
}

func (c *retrier) redirected(from, leader sim.ID) {
	if from != c.asked {
		return
	}
	// A node that recognises retries may redirect a request that it has proposed.
	if !c.driver.cluster.SendOnce {
		c.strays = true
	}
	if leader != 0 && leader != from && c.hops < maxHops {
		c.hops++
		c.ask(leader)
		return
	}
	c.asked = 0
	c.driver.env.SetTimer(retryTimer, c.driver.config.Timeout/pausesInTimeout)
}

// refused ends the operation on a node's word that one copy of the request has failed. That says nothing of other copies.
// A lone copy may have been passed on, so then any node can speak for it.
func (c *retrier) refused(from sim.ID, reason string) {
	ofLatest := from == c.asked || c.sent == 1
	definite := ofLatest && !c.strays
	request := c.finish(c.nextInRound())
	if definite {
		request.Fail(reason)
	} else {
		request.GiveUp(wire.WithReason("one of its attempts failed", reason))
	}
}

// duplicated notes that the network has copied a request. A real client could not know that, but a node's word
// is only about the copy that it saw, and the history must not claim more.
func (c *retrier) duplicated(request *workload.Request) {
	if request == c.request {
		c.strays = true
	}
}

func (c *retrier) Timer(int) {
	c.cursor = c.nextInRound()
	c.hops = 0
	if c.asked != 0 { // Otherwise only a pause has ended.
		c.timeouts++
		c.strays = true
		if !c.mayRetry() {
			c.giveUp()
			return
		}
		c.driver.sim.Reach("client retried")
	}
	c.ask(c.cursor)
}

func (c *retrier) nextInRound() sim.ID { return c.cursor%sim.ID(c.driver.cluster.Nodes) + 1 }

func (c *retrier) mayRetry() bool {
	d := c.driver
	if d.cluster.SendOnce && !c.request.ReadOnly {
		return false
	}
	return d.calm || c.timeouts != d.config.Attempts
}

func (c *retrier) giveUp() {
	d := c.driver
	request := c.finish(c.cursor)
	if d.calm && request.Op.At >= d.calmAt {
		if c.timedOut == nil {
			c.timedOut = map[uint64]time.Duration{}
		}
		c.timedOut[request.Seq] = d.sim.Now() - request.Op.At
	}
	request.GiveUp("")
}

// finish returns the request, for the caller to end. The client's next operation goes to next, unless it names a node.
func (c *retrier) finish(next sim.ID) *workload.Request {
	request := c.request
	c.request = nil
	c.driver.server = next
	c.driver.env.StopTimer(retryTimer)
	return request
}
