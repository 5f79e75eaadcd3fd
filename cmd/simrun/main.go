// Command simrun tests the built-in consensus implementations in a deterministic simulator.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var targets = []*scenario.Target{raft.Target, pbft.Target}

func main() { cli.Main(targets...) }
