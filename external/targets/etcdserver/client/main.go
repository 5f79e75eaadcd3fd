// Client is the client program of the target etcd-server.
//
// All that a target needs is in serve.go, and in clientOf below. The rest holds etcd to what it promises beyond
// linearizable registers: an audit sees every call and every watch, and compares them with one history of the store.
// The first client also makes traffic of its own for the audit to see. A broken promise is a line of the log.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"strings"
	"sync"
	"time"

	etcd "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
)

// settings are what the target file writes into settings.json.
type settings struct {
	Nodes        []string
	Pace         time.Duration // the mean time between bursts of traffic, or zero for none
	Serializable bool          // reads are answered from the member's own state
	Retries      bool          // the library may repeat a call, even a write that has timed out on the server (etcd-io/etcd#18424)
}

func main() {
	log.SetFlags(0)
	var s settings
	text, err := os.ReadFile("settings.json")
	if err != nil {
		log.Fatal(err)
	}
	if err := json.Unmarshal(text, &s); err != nil {
		log.Fatal(err)
	}

	c := &cluster{settings: s, clients: map[string]*etcd.Client{}}
	c.audit = newAudit(func(what string) { log.Print("violation: ", what) })
	if s.Pace > 0 {
		go newTraffic(c).run()
	}
	serve(c.clientOf, c.perform)
}

// A cluster is the nodes as this program reaches them.
type cluster struct {
	settings
	audit   *audit
	removed sync.Map // the IDs of members whose removal has been asked for

	mu      sync.Mutex
	clients map[string]*etcd.Client
}

const clientPort = ":2379"

// By default gRPC waits for up to two minutes between attempts, and would miss most of a short run.
var reconnect = grpc.ConnectParams{
	Backoff:           backoff.Config{BaseDelay: 200 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
	MinConnectTimeout: patience,
}

// clientOf returns a client that talks to that node alone.
func (c *cluster) clientOf(node string) *etcd.Client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.clients[node] != nil {
		return c.clients[node]
	}
	options := []grpc.DialOption{grpc.WithConnectParams(reconnect), grpc.WithChainUnaryInterceptor(c.audit.interceptor(node))}
	config := etcd.Config{Endpoints: []string{node + clientPort}, DialOptions: options, Logger: zap.NewNop()}
	if !c.Retries {
		config.MaxUnaryRetries = 1 // attempt
	}
	client, err := etcd.New(config)
	if err != nil {
		log.Fatal(err)
	}
	c.clients[node] = client
	return client
}

func (c *cluster) perform(ctx context.Context, client *etcd.Client, r request) (reply, error) {
	done := reply{"type": r.Type + "_ok"}
	switch {
	case r.Type == "compact":
		return done, compact(ctx, client)
	case r.Type == "defragment":
		return done, defragment(ctx, client)
	case r.Type == "move-leader":
		return done, c.moveLeaderTo(ctx, client)
	case r.Type == "add_member":
		return done, c.addMember(ctx, client, r.Member)
	case r.Type == "remove_member":
		return done, c.removeMember(ctx, client, r.Member)
	case r.Type == "read" && c.Serializable:
		return readLocally(ctx, client, r.Key)
	}
	return access(ctx, client, r)
}

func readLocally(ctx context.Context, c *etcd.Client, key string) (reply, error) {
	got, err := c.Get(ctx, key, etcd.WithSerializable())
	if err != nil {
		return nil, err
	}
	return withValue(reply{"type": "read_ok"}, got), nil
}

func nodeOf(c *etcd.Client) string { return strings.TrimSuffix(c.Endpoints()[0], clientPort) }
