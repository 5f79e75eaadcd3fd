package workload

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// Limits on a workload.
const (
	MaxOperations = 10_000_000
	MaxKeys       = 10_000
	MaxTimeout    = time.Hour
)

// Config describes what the clients do. Either List says so, or the seed draws the operations.
//
// Drawn operations go on until the calm phase, or until there have been Operations of them. Then the first client
// writes once and reads the first few keys, so that a cluster which has stopped, or has lost a write, is found out.
type Config struct {
	Service string `key:"service"`
	Clients int    `key:"clients"`
	// Timeout is how long a client waits before it tries again. Zero is the target's time-out.
	Timeout time.Duration `key:"timeout" zero:"a client would never wait for an answer; leave it out for the target's time-out"`
	// Attempts is the time-outs after which a client gives up, before the calm phase. Zero is no limit.
	Attempts int `key:"attempts"`
	// Outstanding is the operations that a client may have in progress, if more than one.
	Outstanding int `key:"outstanding" zero:"a client could begin nothing; it is 1 if left out"`

	Keys       int       `key:"keys,drawn"`
	Reads      sim.Ratio `key:"reads,drawn"`
	Think      sim.Range `key:"think,drawn"` // between one operation and the client's next
	Roam       sim.Ratio `key:"roam,drawn"`  // operations that go to a random node, not the last that answered
	Operations int       `key:"operations,drawn"`

	List []Op `key:"operations"`
}

// Validate reports what is wrong with the configuration, apart from its List.
func (c *Config) Validate() error {
	switch {
	case c.Clients < 1 || c.Clients > sim.MaxClients:
		return fmt.Errorf("a workload has 1 to %d clients, not %d", sim.MaxClients, c.Clients)
	case max(c.Operations, len(c.List)) > MaxOperations:
		return fmt.Errorf("a workload has at most %d operations", MaxOperations)
	case c.Keys < 1 || c.Keys > MaxKeys:
		return fmt.Errorf("a workload has 1 to %d keys, not %d", MaxKeys, c.Keys)
	case c.Timeout < 0 || c.Timeout > MaxTimeout:
		return fmt.Errorf("a client's timeout is at most an hour, and cannot be %s", sim.FormatDuration(c.Timeout))
	case min(c.Reads, c.Roam) < 0 || max(c.Reads, c.Roam) > sim.Always:
		return fmt.Errorf("reads (%s) and roam (%s) must be between 0%% and 100%%", c.Reads, c.Roam)
	}
	return nil
}

// Validate reports what is wrong with a listed operation, in a cluster of so many nodes and clients.
func (o *Op) Validate(service *Service, nodes, clients int) error {
	switch {
	case !o.Client.IsClient() || o.Client.Client() > clients:
		return fmt.Errorf("the operation's client is %s, but the clients are c1 to c%d", o.Client, clients)
	case int(o.To) > nodes:
		return fmt.Errorf("the operation goes to %s, but the nodes are n1 to n%d", o.To, nodes)
	case o.At > sim.MaxTime:
		return fmt.Errorf("the operation cannot begin at %s", sim.FormatDuration(o.At))
	}
	_, _, err := service.Encode(nil, o)
	return err
}
