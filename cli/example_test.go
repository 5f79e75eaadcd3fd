package cli_test

import (
	"github.com/quorumsim/quorumsim/cli"
	"github.com/quorumsim/quorumsim/targets/raft"
)

// This is the whole main function of a simrun that has one target.
func Example() {
	cli.Main(raft.Target)
}
