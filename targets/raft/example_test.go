package raft_test

import (
	"fmt"
	"log"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// A leader hands over to a follower, which then crashes for a while.
func Example() {
	s := scenario.New(raft.Target)
	s.Faults = []faults.Fault{
		{At: time.Second, Do: "transfer", Node: faults.Leader, To: faults.Follower},
		{At: 2 * time.Second, Do: "crash", Node: faults.Leader, For: time.Second},
	}
	result, err := scenario.Run(raft.Target, s, scenario.Probes{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict)
	// Output: pass
}
