package faults_test

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// The first node to lead is cut off a moment later, and another takes over.
func Example() {
	s := scenario.New(raft.Target)
	s.Faults = []faults.Fault{{When: "leads", After: 2 * time.Millisecond, Do: "isolate", Node: faults.That, For: 2 * time.Second}}
	result, err := scenario.Run(raft.Target, s, scenario.Probes{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Verdict, slices.Contains(result.Reached, scenario.ReachedLeaderChange))
	// Output: pass true
}
