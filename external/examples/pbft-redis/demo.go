package main

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/quorumsim/quorumsim/protocols/pbft"
)

const (
	replicas = 4
	dead     = pbft.ID(0) // the primary of view 0
	clientID = pbft.FirstClient
	question = "1 + 1"
)

func clusterConfig() pbft.Config {
	cfg := pbft.DefaultConfig(replicas)
	// These keep the largest NewView within maxMessageBytes.
	cfg.CheckpointInterval = 8
	cfg.Window = 16
	cfg.MaxBatch = 8
	cfg.MaxCommand = 256

	cfg.RetryInterval = 300 * time.Millisecond
	cfg.ViewTimeout = 500 * time.Millisecond
	cfg.StatusInterval = 600 * time.Millisecond
	return cfg
}

// demonstrate asks a cluster whose first primary is dead for a sum.
func demonstrate(ctx context.Context, s settings, stdout io.Writer) error {
	ctx, expire := context.WithTimeoutCause(ctx, s.timeout, fmt.Errorf("no answer within %v", s.timeout))
	defer expire()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	server := redis.NewClient(&redis.Options{Addr: s.address, DialerRetries: 1, MaxRetries: -1, ContextTimeoutEnabled: true})
	defer func() { _ = server.Close() }()
	if err := server.Ping(ctx).Err(); err != nil {
		_, port, _ := net.SplitHostPort(s.address)
		command := "redis-server --bind 127.0.0.1 --port " + port + " --save ''"
		return fmt.Errorf("cannot use Redis at %q: %w\nstart a server with: %s", s.address, err, command)
	}
	members := []pbft.ID{dead, 1, 2, 3, clientID}
	keys, err := generateKeys(members)
	if err != nil {
		return err
	}
	out := log.New(stdout, "", 0)
	out.Printf("%s, the first primary, is dead", name(dead))
	executed := make(chan struct{}, replicas)
	start := time.Now()
	var nodes []*node
	for _, id := range members[1:] {
		n := &node{id: id, server: server, channel: s.channel, out: out, start: start, auth: keys[id], executed: executed}
		if err := n.subscribe(ctx); err != nil {
			return err
		}
		defer func() { _ = n.subscription.Close() }()
		nodes = append(nodes, n)
	}

	var running sync.WaitGroup
	live, client := nodes[:len(nodes)-1], nodes[len(nodes)-1]
	adders := make([]adder, len(live))
	for i, n := range live {
		running.Go(func() { cancel(n.serve(ctx, &adders[i])) })
	}
	answer, err := client.ask(ctx, question)
	// The client needs only f+1 replies. Let the slowest replica finish too.
	for waiting := len(live); waiting > 0 && err == nil; waiting-- {
		select {
		case <-executed:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	cancel(errors.New("finished"))
	running.Wait()
	if err != nil {
		return err
	}
	for i, n := range live {
		out.Printf("%s: copies of the request received: %d, executed: %d", name(n.id), n.requests, adders[i].executed)
	}
	out.Printf("%s = %s", question, answer)
	return nil
}

func generateKeys(members []pbft.ID) (map[pbft.ID]pbft.Authenticator, error) {
	public := map[pbft.ID]ed25519.PublicKey{}
	private := map[pbft.ID]ed25519.PrivateKey{}
	keys := map[pbft.ID]pbft.Authenticator{}
	var err error
	for _, id := range members {
		public[id], private[id], err = ed25519.GenerateKey(nil)
		if err != nil {
			return nil, err
		}
	}
	for _, id := range members {
		keys[id], err = pbft.NewEd25519(private[id], public)
		if err != nil {
			return nil, err
		}
	}
	return keys, nil
}
