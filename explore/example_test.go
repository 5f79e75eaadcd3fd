package explore_test

import (
	"context"
	"fmt"

	"github.com/quorumsim/quorumsim/explore"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleCampaign() {
	g, err := explore.NewGenerator(raft.Target, explore.Pins{Nodes: 3})
	if err != nil {
		panic(err)
	}
	campaign := explore.Campaign{First: 1, Last: 100, Workers: []explore.Worker{&explore.Local{Generator: g}}}
	var tally explore.Tally
	if err := campaign.Run(context.Background(), &tally); err != nil {
		panic(err)
	}
	verdict, _ := tally.Verdict()
	fmt.Println(tally.Runs, verdict)
	// Output: 100 pass
}

// A Raft that answers reads from local state returns stale ones. It takes only a write and a read to show that.
func ExampleShrink() {
	g, err := explore.NewGenerator(raft.Target, explore.Pins{Options: map[string]string{"reads": "local"}})
	if err != nil {
		panic(err)
	}
	campaign := explore.Campaign{First: 1, Last: 1000, Workers: []explore.Worker{&explore.Local{Generator: g}}}
	var tally explore.Tally
	if err := campaign.Run(context.Background(), &tally); err != nil {
		panic(err)
	}
	first := tally.Groups[0].Cases[0]
	_, failing, err := scenario.Parse("the first failure", []byte(first.Scenario), raft.Target)
	if err != nil {
		panic(err)
	}
	shrunk, err := explore.Shrink(context.Background(), raft.Target, failing)
	if err != nil {
		panic(err)
	}
	fmt.Println(shrunk.Scenario.Recorded.Check, shrunk.To.Operations)
	// Output: linearizability 2
}
