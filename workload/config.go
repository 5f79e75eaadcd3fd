package workload

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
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
