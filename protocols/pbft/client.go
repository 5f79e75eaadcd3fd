package pbft

import (
	"errors"
	"fmt"
	"time"
)

// ErrBusy means that a new request would leave the client's oldest outstanding one outside its window.
var ErrBusy = errors.New("pbft: the client's window is full; wait for its oldest request or cancel it")

// Ticket names an outstanding request. It is the request's timestamp.
type Ticket = Timestamp

// Result is the answer to a request.
type Result struct {
	Ticket Ticket
	Value  []byte
}

// Client submits requests to a cluster and believes a result once enough replicas give it (§4.1).
type Client struct {
	notary
	cfg   Config
	host  Host
	last  Timestamp // of the latest request
	view  View      // whose primary gets new requests
	views []View    // the highest that each replica has replied from
	calls []call    // indexed by timestamp modulo the window

	requests slab[Message]
}

// call is an outstanding Request or Read.
type call struct {
	request *Message // nil if the place is free
	retryAt time.Duration
	replies []*Message // the first from each replica
}

// NewClient returns a client whose timestamps count on from after. Replicas take a timestamp that they have seen
// for a retry, so a client that restarts under the same ID must start above every timestamp that it has used:
// the wall clock in nanoseconds will do.
func NewClient(cfg Config, member Member, after Timestamp) (*Client, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	if member.ID < FirstClient {
		return nil, fmt.Errorf("pbft: clients have IDs from %d up, not %d", FirstClient, member.ID)
	}
	notary, err := member.notary()
	if err != nil {
		return nil, err
	}
	c := &Client{
		notary: notary,
		cfg:    cfg,
		host:   member.Host,
		last:   after,
		views:  make([]View, cfg.Replicas),
		calls:  make([]call, cfg.ClientWindow),
	}
	replies := make(slab[*Message], cfg.Replicas*cfg.ClientWindow)
	for i := range c.calls {
		c.calls[i].replies = replies.take(cfg.Replicas)
	}
	return c, nil
}

// Submit asks the cluster to order and apply a command, which the caller must not change afterwards.
// The client retries until Step returns the ticket's result or the ticket is cancelled.
// Requests that are outstanding together may execute in any order.
func (c *Client) Submit(now time.Duration, command []byte) (Ticket, error) {
	return c.start(now, Request, command)
}

// Query is Submit for a command that changes nothing. With [Config.FastReads] it takes one round trip if
// a quorum of replicas are at the same sequence, and is ordered otherwise.
func (c *Client) Query(now time.Duration, command []byte) (Ticket, error) {
	if !c.cfg.FastReads {
		return c.Submit(now, command)
	}
	return c.start(now, Read, command)
}

// Cancel stops waiting for a ticket. Its request may still execute, once.
func (c *Client) Cancel(ticket Ticket) {
	if pending := c.outstanding(ticket); pending != nil {
		pending.request = nil
	}
}

func (c *Client) place(t Timestamp) *call { return &c.calls[t%Timestamp(len(c.calls))] }

func (c *Client) outstanding(t Timestamp) *call {
	if pending := c.place(t); pending.request != nil && pending.request.Timestamp == t {
		return pending
	}
	return nil
}

func (c *Client) start(now time.Duration, t Type, command []byte) (Ticket, error) {
	if len(command) > c.cfg.MaxCommand {
		return 0, fmt.Errorf("pbft: the command has %d bytes, and MaxCommand is %d", len(command), c.cfg.MaxCommand)
	}
	if c.place(c.last+1).request != nil {
		return 0, ErrBusy
	}
	c.last++
	c.issue(now, t, c.last, command)
	return c.last, nil
}

func (c *Client) issue(now time.Duration, t Type, timestamp Timestamp, command []byte) {
	m := c.requests.one()
	m.Type = t
	m.Timestamp = timestamp
	m.Payload = command
	pending := c.place(timestamp)
	pending.request = c.seal(m)
	pending.retryAt = now + c.cfg.RetryInterval
	clear(pending.replies)
	if t == Read {
		c.broadcast(m)
	} else {
		c.host.Send(c.cfg.Primary(c.view), m)
	}
}

func (c *Client) broadcast(m *Message) {
	for to := range ID(c.cfg.Replicas) {
		c.host.Send(to, m)
	}
}

func (c *Client) emit(kind EventKind, m *Message) {
	c.host.Event(Event{Kind: kind, View: c.view, Message: m})
}

// Step handles a message from anyone, and returns a result if the message completes one.
func (c *Client) Step(now time.Duration, m *Message) (Result, bool) {
	if !m.wellFormed() || !c.isOwnReply(m) {
		c.emit(Rejected, m)
		return Result{}, false
	}
	pending := c.outstanding(m.Timestamp)
	if pending == nil || !pending.awaits(m) {
		return Result{}, false
	}
	if !c.authentic(m) || !c.bound(m) {
		c.emit(Rejected, m)
		return Result{}, false
	}
	c.learnView(m)
	pending.replies[m.From] = m
	if pending.agreeing(m) < c.cfg.replyQuorum() {
		if pending.request.Type == Read && !pending.canReach(c.cfg.replyQuorum()) {
			c.fallBack(now, pending)
		}
		return Result{}, false
	}
	if pending.request.Type == Read {
		c.emit(ReadFast, pending.request)
	}
	pending.request = nil
	return Result{Ticket: m.Timestamp, Value: m.Payload}, true
}

func (c *Client) isOwnReply(m *Message) bool {
	isReply := m.Type == Reply || m.Type == ReadReply
	return isReply && m.Client == c.id && c.cfg.isReplica(m.From)
}

// awaits reports whether a reply is the first from its replica, and of the right type:
// a read that has fallen back to being ordered can still get replies to the fast attempt.
func (pending *call) awaits(reply *Message) bool {
	expected := Reply
	if pending.request.Type == Read {
		expected = ReadReply
	}
	return reply.Type == expected && pending.replies[reply.From] == nil
}

// learnView follows the cluster to a view that an honest replica has reached.
func (c *Client) learnView(reply *Message) {
	if reply.View <= c.views[reply.From] {
		return
	}
	c.views[reply.From] = reply.View
	var views [MaxReplicas]View // A copy, since vouchedView sorts.
	copy(views[:], c.views)
	c.view = vouchedView(views[:c.cfg.Replicas], c.cfg.Faults())
}

// agreeing counts the replies that say the same as m, from whatever view.
func (pending *call) agreeing(m *Message) int {
	count := 0
	for _, reply := range pending.replies {
		if reply != nil && reply.Seq == m.Seq && reply.Digest.equal(&m.Digest) {
			count++
		}
	}
	return count
}

// canReach reports whether the replies still to come could give some result a quorum.
func (pending *call) canReach(quorum int) bool {
	best, missing := 0, 0
	for _, reply := range pending.replies {
		if reply == nil {
			missing++
		} else {
			best = max(best, pending.agreeing(reply))
		}
	}
	return best+missing >= quorum
}

// fallBack has a read ordered like a write, under the same timestamp.
func (c *Client) fallBack(now time.Duration, pending *call) {
	c.emit(ReadFellBack, pending.request)
	c.issue(now, Request, pending.request.Timestamp, pending.request.Payload)
}

// Tick sends overdue requests to all replicas, so that the backups start to watch the primary, and orders overdue reads.
func (c *Client) Tick(now time.Duration) {
	for i := range c.calls {
		pending := &c.calls[i]
		switch {
		case pending.request == nil || now < pending.retryAt:
		case pending.request.Type == Read:
			c.fallBack(now, pending)
		default:
			pending.retryAt = now + c.cfg.RetryInterval
			c.emit(Retried, pending.request)
			c.broadcast(pending.request)
		}
	}
}

// Deadline returns when Tick is next due, or [Never] if nothing is outstanding.
func (c *Client) Deadline() time.Duration {
	deadline := Never
	for i := range c.calls {
		if pending := &c.calls[i]; pending.request != nil {
			deadline = min(deadline, pending.retryAt)
		}
	}
	return deadline
}
