// Command custom-simrun is the whole command line for targets of your own.
package main

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/examples/paxos/paxossim"
	"github.com/quorumsim/quorumsim/examples/primarybackup"
)

func main() { cli.Main(paxossim.Target, primarybackup.Target) }
