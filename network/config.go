package network

import (
	"fmt"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/sim"
)

// Config describes the links. Its chances apply until the calm phase; its latencies always.
type Config struct {
	Latency      sim.Range `key:"latency,always"`
	Distribution string    `key:"distribution"` // one of [Distributions]; uniform if empty
	InOrder      bool      `key:"in-order"`     // no message overtakes another on its link
	Encode       bool      `key:"encode"`       // every message goes through the target's wire encoding

	Loss      sim.Ratio `key:"loss"`
	Duplicate sim.Ratio `key:"duplicate"`
	Delay     sim.Ratio `key:"delay"`
	DelayBy   sim.Range `key:"delay-by"` // how much later a delayed message, or a duplicate, arrives

	Links []Link `key:"links"`
}

// A Link overrides the latency or the loss from one node or client to another. A zero ID means all.
// A zero Latency or Loss overrides nothing: use [sim.Instant] and [sim.Never] for none.
type Link struct {
	From    sim.ID    `key:"from" zero:"leave it out for every sender"`
	To      sim.ID    `key:"to" zero:"leave it out for every receiver"`
	Latency sim.Range `key:"latency,explicit"`
	Loss    sim.Ratio `key:"loss,explicit"`
}

// Distributions are the shapes that latency can have within its range: flat; a bell around the middle;
// and mostly near the minimum, with a long tail.
var Distributions = []string{"uniform", "normal", "exponential"}

// Validate reports what is wrong with the configuration.
func (c *Config) Validate() error {
	if c.Distribution != "" && !slices.Contains(Distributions, c.Distribution) {
		return text.Unknown("distribution", c.Distribution, Distributions)
	}
	chances := []sim.Ratio{c.Loss, c.Duplicate, c.Delay}
	for _, l := range c.Links {
		chances = append(chances, l.Loss)
	}
	for _, p := range chances {
		if !p.IsChance() {
			return fmt.Errorf("the network's chance of %s is not between 0%% and 100%%", p)
		}
	}
	if c.Delay > 0 && c.DelayBy.Max == 0 {
		return fmt.Errorf("the network delays %s of messages, but delay-by does not say by how much", c.Delay)
	}
	return nil
}

// MaxLatency returns the longest that a message takes on a healthy link.
func (c *Config) MaxLatency() time.Duration {
	longest := c.Latency.Max
	for _, l := range c.Links {
		if l.From == 0 && l.To == 0 && l.Latency != (sim.Range{}) {
			longest = 0 // It overrides every link.
		}
		longest = max(longest, l.Latency.Max)
	}
	return longest
}
