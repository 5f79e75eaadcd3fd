package latency_test

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func ExampleMeasure() {
	series, err := latency.Measure(raft.Target, latency.Setup{Nodes: 5}, 1000)
	if err != nil {
		panic(err)
	}
	fmt.Println("p99 under half a second:", series.Quantile(0.99) < 500*time.Millisecond)
	// Output: p99 under half a second: true
}

func ExamplePlan() {
	planned, err := latency.Plan(latency.Study{
		Targets: []*scenario.Target{raft.Target},
		Sweeps:  []string{"nodes+down=3+1,5+2", "pre-vote=false,true"},
	})
	if err != nil {
		panic(err)
	}
	for _, s := range planned {
		fmt.Println(s.Name)
	}
	// Output:
	// nodes=3 down=1 pre-vote=false
	// nodes=3 down=1 pre-vote=true
	// nodes=5 down=2 pre-vote=false
	// nodes=5 down=2 pre-vote=true
}
