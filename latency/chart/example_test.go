package chart_test

import (
	"fmt"
	"strings"

	"github.com/quorumsim/quorumsim/latency"
	"github.com/quorumsim/quorumsim/latency/chart"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func Example() {
	series, err := latency.Measure(raft.Target, latency.Setup{Nodes: 5}, 100)
	if err != nil {
		panic(err)
	}
	c, err := chart.New("failover.svg", chart.CDF)
	if err != nil {
		panic(err)
	}
	var svg strings.Builder
	fmt.Println(c.Write(&svg, series), strings.Contains(svg.String(), "5 nodes, 1 down, crash"))
	// Output: <nil> true
}
