// Command simrun tests the built-in consensus implementations in a deterministic simulator.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

func main() {
	cli.Main(raft.Target, pbft.Target)
}
