// Command simrun is the command line with the targets of both modules linked in.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/external/targets/dbft"
	"github.com/quorumsim/quorumsim/external/targets/etcd"
	"github.com/quorumsim/quorumsim/external/targets/hashicorp"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/targets/pbft"
	"github.com/quorumsim/quorumsim/targets/raft"
)

var targets = []*scenario.Target{raft.Target, pbft.Target, etcd.Target, hashicorp.Target, dbft.Target}

func main() { cli.Main(targets...) }
