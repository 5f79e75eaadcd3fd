// Command simrun tests the built-in consensus implementations in a deterministic simulator.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/dbft"
	"github.com/quorumsim/quorumsim/targets/etcd"
	"github.com/quorumsim/quorumsim/targets/hashicorp"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var targets = []*scenario.Target{raft.Target, pbft.Target, etcd.Target, hashicorp.Target, dbft.Target}

func main() { cli.Main(targets...) }
