package starter

import (
	"testing"

	"github.com/quorumsim/quorumsim/simtest"
)

// The same 500 runs each time, under crashes, partitions and lost messages. For new ones: go test -sim.for=1m
//
// To see it fail, make quorum in protocol.go return n.size/2.
func TestUnderFaults(t *testing.T) {
	simtest.Fuzz(t, Target, simtest.Config{Seeds: "1..500", Reach: []string{"leader change"}})
}

// One run, step by step.
func TestFailover(t *testing.T) {
	c := simtest.NewCluster(t, Target, nil)
	c.Put("x", "1")
	old := c.WaitForLeader()
	c.Crash(old)
	c.WaitForLeader(old)
	if got := c.Get("x"); got != "1" {
		t.Fatalf("x is %q after the failover", got)
	}
}
