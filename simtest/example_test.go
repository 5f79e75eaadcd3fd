package simtest_test

import (
	"fmt"

	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleCluster() {
	t := &stand{name: "ExampleCluster"} // In a test, this is its *testing.T.
	c := simtest.NewCluster(t, raft.Target, nil)
	c.Put("x", "1")
	old := c.WaitForLeader()
	c.Isolate(old)
	c.WaitForLeader(old)
	fmt.Println(c.Get("x"), c.Finish().Verdict)
	// Output: 1 pass
}
