package simrapid_test

import (
	"fmt"

	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/simtest"
	"github.com/quorumsim/quorumsim/simtest/simrapid"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleScenarios() {
	scenarios := simrapid.Scenarios(raft.Target, simtest.Pins{Nodes: 5})
	s := scenarios.Example(1) // In a property, this is scenarios.Draw(t, "scenario").
	result, err := scenario.Run(raft.Target, s, scenario.Probes{})
	if err != nil {
		panic(err)
	}
	fmt.Println(s.Nodes, result.Verdict)
	// Output: 5 pass
}
