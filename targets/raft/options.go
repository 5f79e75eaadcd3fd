package raft

import (
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

var options = []scenario.Option{
	{
		Name: "election-timeout", Doc: "how long a follower waits for a leader before it stands",
		Type: scenario.Range, Default: "150ms..300ms", Draw: []string{"150ms..300ms", "150ms..300ms", "150ms..200ms"},
	},
	{
		Name: "heartbeat", Doc: "time between heartbeats; 0s is a third of the least election timeout",
		Type: scenario.Duration, Default: "0s",
	},
	{
		Name: "pre-vote", Doc: "ask whether an election could be won before raising the term",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"},
	},
	{
		Name: "check-quorum", Doc: "a leader that hears no quorum steps down, and its followers ignore candidates",
		Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"},
	},
	{
		Name: "reads", Doc: "by ReadIndex, through the log, by lease, or from any node's own state (local), which is unsafe",
		Choices: []string{"index", "log", "lease", "local"}, Default: "index", Draw: []string{"index", "index", "log", "lease"},
	},
	{
		Name: "drift-bound", Doc: "how far any clock may run fast or slow for leases to be safe",
		Type: scenario.Ratio, Default: "5%", Draw: []string{"5%", "25%"},
	},
	{
		Name: "max-entries", Doc: "most entries in one append",
		Type: scenario.Int, Min: 1, Default: "64", Draw: []string{"1", "1", "2", "64", "64"},
	},
	{
		Name: "max-inflight", Doc: "most unanswered appends to one follower; 1 turns pipelining off",
		Type: scenario.Int, Min: 1, Default: "16", Draw: []string{"1", "2", "16", "16"},
	},
	{
		Name: "batch-delay", Doc: "how long a leader gathers requests before it sends and syncs them",
		Type: scenario.Duration, Default: "0s", Draw: []string{"0s", "0s", "0s", "5ms"},
	},
	{
		Name: "fast-backtracking", Doc: "find the end of a follower's matching log a term at a time, not an entry at a time",
		Type: scenario.Bool, Default: "true", Draw: []string{"true", "true", "false"},
	},
	{
		Name: "snapshot-interval", Doc: "commits between snapshots; 0 takes none",
		Type: scenario.Int, Default: "50", Draw: []string{"0", "0", "2", "5", "12", "50"},
	},
	{
		Name: "snapshot-trailing", Doc: "committed entries that a snapshot leaves in the log",
		Type: scenario.Int, Default: "10", Draw: []string{"0", "0", "1", "3", "10"},
	},
	{
		Name: "max-pending", Doc: "most requests that wait in one node",
		Type: scenario.Int, Min: 1, Default: "4096", Draw: []string{"4096", "4096", "4096", "4096", "4"},
	},
	{
		Name: "fsync", Doc: "sync before answering; without it a crash loses votes and acknowledged entries",
		Type: scenario.Bool, Default: "true",
	},
}

var readModes = map[string]raft.ReadMode{"index": raft.ReadByIndex, "log": raft.ReadByLog, "lease": raft.ReadByLease}

func serverOptions(c *scenario.Config, election sim.Range) raft.Options {
	options := raft.Options{
		ElectionMin:      election.Min,
		ElectionMax:      election.Max,
		Heartbeat:        c.Duration("heartbeat"),
		PreVote:          c.Bool("pre-vote"),
		CheckQuorum:      c.Bool("check-quorum"),
		BatchDelay:       c.Duration("batch-delay"),
		MaxEntries:       c.Int("max-entries"),
		MaxInflight:      c.Int("max-inflight"),
		SlowBacktracking: !c.Bool("fast-backtracking"),
		SnapshotInterval: uint64(c.Int("snapshot-interval")),
		SnapshotTrailing: uint64(c.Int("snapshot-trailing")),
		Reads:            readModes[c.Choice("reads")],
		MaxPending:       c.Int("max-pending"),
	}
	if options.SnapshotInterval == 0 {
		options.SnapshotInterval = raft.NoSnapshots
	}
	return options
}
