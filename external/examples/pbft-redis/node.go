package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

const (
	maxMessageBytes  = 1 << 20
	subscribeTimeout = 5 * time.Second
)

// node hosts one replica or the client on Redis. It is the protocol's [pbft.Host].
type node struct {
	id       pbft.ID
	auth     pbft.Authenticator
	server   *redis.Client
	channel  string
	out      *log.Logger
	start    time.Time
	executed chan<- struct{}

	subscription *redis.PubSub
	inbox        <-chan *redis.Message
	outbox       []letter
	requests     int // received
}

type letter struct {
	to      pbft.ID
	message *pbft.Message
}

func name(id pbft.ID) string {
	if id == clientID {
		return "client"
	}
	return fmt.Sprintf("replica %d", id)
}

func (n *node) address(id pbft.ID) string { return fmt.Sprintf("%s:%d", n.channel, id) }

func (n *node) now() time.Duration { return time.Since(n.start) }

func (n *node) say(format string, args ...any) {
	n.out.Printf("%6.3fs  %-9s %s", n.now().Seconds(), name(n.id), fmt.Sprintf(format, args...))
}

func (n *node) member() pbft.Member {
	return pbft.Member{ID: n.id, Host: n, Hasher: pbft.SHA256{}, Authenticator: n.auth}
}

// subscribe returns once the server has confirmed, because Redis drops what is published before that.
func (n *node) subscribe(ctx context.Context) error {
	n.subscription = n.server.Subscribe(ctx, n.address(n.id))
	if _, err := n.subscription.ReceiveTimeout(ctx, subscribeTimeout); err != nil {
		_ = n.subscription.Close()
		return fmt.Errorf("subscribe to %q: %w", n.address(n.id), err)
	}
	n.inbox = n.subscription.Channel()
	return nil
}

// Send implements [pbft.Host].
func (n *node) Send(to pbft.ID, m *pbft.Message) { n.outbox = append(n.outbox, letter{to, m}) }

// Event implements [pbft.Host].
func (n *node) Event(e pbft.Event) {
	switch e.Kind {
	case pbft.LeftView:
		n.say("asks for view %d", e.View)
	case pbft.EnteredView:
		n.say("enters view %d", e.View)
	case pbft.Retried:
		n.say("has no answer and sends the request again, to all")
	case pbft.Rejected:
		n.say("ignores a forged or invalid %v", e.Message.Type)
	case pbft.Executed:
		n.say("executes %q at sequence %d", e.Message.Payload, e.Seq)
		n.executed <- struct{}{}
	default:
	}
}

// exchange publishes what the protocol has sent, then waits for a message. At the deadline it returns nil.
func (n *node) exchange(ctx context.Context, deadline time.Duration) (*pbft.Message, error) {
	for _, l := range n.outbox {
		text, err := json.Marshal(l.message)
		if err != nil {
			return nil, err
		}
		n.say("-> %-9s %v", name(l.to), l.message)
		if err := n.server.Publish(ctx, n.address(l.to), text).Err(); err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("publish to %q: %w", n.address(l.to), err)
		}
	}
	n.outbox = n.outbox[:0]
	due := time.After(deadline - n.now())
	// The clock comes first, so that a flood of messages cannot hold back a timeout.
	for n.now() < deadline {
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-due:
		case published := <-n.inbox:
			if m := n.decode(published.Payload); m != nil {
				return m, nil
			}
		}
	}
	return nil, nil
}

// decode returns nil for what is no message.
func (n *node) decode(payload string) *pbft.Message {
	if len(payload) > maxMessageBytes {
		n.say("ignores a message of more than %d bytes", maxMessageBytes)
		return nil
	}
	var m pbft.Message
	if err := json.Unmarshal([]byte(payload), &m); err != nil {
		n.say("ignores a malformed message")
		return nil
	}
	return &m
}

// serve runs a replica until ctx ends or something fails.
func (n *node) serve(ctx context.Context, service pbft.StateMachine) error {
	replica, err := pbft.NewReplica(clusterConfig(), n.member(), service, &pbft.MemoryStorage{}, n.now())
	if err != nil {
		return err
	}
	for {
		m, err := n.exchange(ctx, replica.Deadline())
		if err != nil {
			return err
		}
		if err := n.handle(replica, m); err != nil {
			return err
		}
	}
}

// handle gives a replica a message or, if that is nil, its deadline.
func (n *node) handle(replica *pbft.Replica, m *pbft.Message) error {
	if m == nil {
		return replica.Tick(n.now())
	}
	if m.Type == pbft.Request {
		n.requests++
	}
	return replica.Step(n.now(), m)
}

// ask runs a client until it has the result of one command.
func (n *node) ask(ctx context.Context, command string) ([]byte, error) {
	client, err := pbft.NewClient(clusterConfig(), n.member(), 0)
	if err != nil {
		return nil, err
	}
	if _, err := client.Submit(n.now(), []byte(command)); err != nil {
		return nil, err
	}
	for {
		m, err := n.exchange(ctx, client.Deadline())
		if err != nil {
			return nil, err
		}
		if m == nil {
			client.Tick(n.now())
			continue
		}
		result, done := client.Step(n.now(), m)
		if done {
			return result.Value, nil
		}
	}
}
