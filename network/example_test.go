package network_test

import (
	"fmt"
	"log"
	"time"

	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// Raft stays correct on slow links that lose a tenth of their messages, and half of those from n1 to n2.
func Example() {
	s := scenario.New(raft.Target)
	s.Network = network.Config{
		Latency: sim.Range{Min: 5 * time.Millisecond, Max: 20 * time.Millisecond},
		Loss:    10 * sim.Percent,
		Links:   []network.Link{{From: 1, To: 2, Loss: 50 * sim.Percent}},
	}
	result, err := scenario.Run(raft.Target, s, scenario.Probes{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output: pass
}
