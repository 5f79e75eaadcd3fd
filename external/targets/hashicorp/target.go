package hashicorp

import (
	"fmt"
	"time"

	"github.com/hashicorp/raft"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/sim/bubble"
)

const (
	markVote       = "vote stored"
	markTruncated  = "log truncated"
	markCompacted  = "log compacted"
	markSnapshot   = "snapshot stored"
	markInstall    = "snapshot received"
	markPipeline   = "pipeline opened"
	markFastTerm   = "term raised on the fast path"
	markRead       = "read served"
	markChanged    = "membership changed"
	markHandover   = "transfer done"
	markNoHandover = "transfer failed"
	markRefused    = "leader refused a write"
)

// Target is hashicorp/raft.
var Target = &scenario.Target{
	Name: "hashicorp", Doc: "github.com/hashicorp/raft v1.7.3, with its own goroutines and timers",
	Setup: setup, Unavailable: bubble.Check(),
	Nodes: scenario.Sizes{Draw: []int{3, 3, 3, 3, 3, 3, 5, 4, 2, 1}},
	Words: checkers.Words{Epoch: "term"},
	Options: []scenario.Option{
		{
			Name: "election-timeout", Doc: "HeartbeatTimeout, ElectionTimeout and LeaderLeaseTimeout; T alone will do for T..2T",
			Type: scenario.Range, Default: "200ms", Expand: scenario.UpToDouble,
		},
		{
			Name: "rpc-timeout", Doc: "how long the transport waits for a response",
			Type: scenario.Duration, Default: "200ms", Draw: []string{"200ms", "200ms", "500ms", "2s"},
		},
		{
			Name: "fast-path", Doc: "handle heartbeats off the main goroutine, as the TCP transport does",
			Type: scenario.Bool, Default: "true", Draw: []string{"false", "true"},
		},
		{
			Name: "pipeline", Doc: "appends in flight to a follower; 1 is no pipelining",
			Type: scenario.Int, Min: 1, Max: 128, Default: "2", Draw: []string{"1", "2", "2", "16"},
		},
		{
			Name: "pre-vote", Doc: "hold a pre-vote before an election",
			Type: scenario.Bool, Default: "true", Draw: []string{"true", "false"},
		},
		{
			Name: "max-append", Doc: "MaxAppendEntries",
			Type: scenario.Int, Min: 1, Max: 1024, Default: "64", Draw: []string{"64", "64", "2", "1"},
		},
		{Name: "batch-apply", Doc: "BatchApplyCh", Type: scenario.Bool, Default: "false", Draw: []string{"false", "true"}},
		{
			Name: "snapshot-interval", Doc: "SnapshotThreshold, in entries; 0 takes no snapshots",
			Type: scenario.Int, Default: "0", Draw: []string{"0", "0", "2", "5", "20"},
		},
		{
			Name: "snapshot-trailing", Doc: "TrailingLogs",
			Type: scenario.Int, Default: "10", Draw: []string{"0", "1", "3", "10"},
		},
		{
			Name: "monotonic", Doc: "the log store cannot hold gaps, like raft-wal, so a restore empties it",
			Type: scenario.Bool, Default: "false", Draw: []string{"false", "false", "true"},
		},
		{
			Name: "reads", Doc: "a Barrier for each read; VerifyLeader, after one Barrier in the term; or local state, which is unsafe",
			Choices: []string{"barrier", "verify", "local"}, Default: "barrier", Draw: []string{"barrier", "verify"},
		},
	},
	Messages: bubble.Messages(sim.Messages{Type: messageType, Describe: describe}),
	MessageTypes: []string{
		"AppendEntries", "AppendEntries", "AppendEntriesResponse", "Heartbeat", "HeartbeatResponse",
		"RequestVote", "RequestVoteResponse", "RequestPreVote", "RequestPreVoteResponse",
		"InstallSnapshot", "InstallSnapshotResponse", "TimeoutNow", "TimeoutNowResponse",
	},
	Marks: []scenario.Mark{
		{Name: markVote, Text: "votes for {node}"},
		{Name: markTruncated, Text: "drops its log from {index} on"},
		{Name: markCompacted, Text: "compacts its log up to {index}"},
		{Name: markSnapshot, Text: "stores a snapshot up to {index}"},
		{Name: markInstall, Text: "receives a snapshot up to {index} from {node}"},
		{Name: markPipeline, Text: "opens a pipeline to {node}"},
		{Name: markFastTerm, Text: "learns of term {epoch} from a heartbeat of {node}, off its main goroutine"},
		{Name: markRead, Text: "serves a read of {node} at {index}"},
		{Name: markChanged, Text: "completes a change of membership at {index}"},
		{Name: markHandover, Text: "has handed over to {node}"},
		{Name: markNoHandover, Text: "fails to hand over to {node}"},
		{Name: markRefused, Text: "refuses a write because a transfer is in progress"},
	},
	Faults: []*faults.Kind{faults.Reconfigure, faults.Transfer, deadDisk},
}

// deadDisk leaves a node as good as lost, so the others must go on without it.
var deadDisk = &faults.Kind{
	Name: "dead-disk", Doc: "let no sync complete any more, not even in the calm phase",
	Needs: faults.KeyNode, Weight: 1, Whole: true, Takes: faults.KeyFor,
	Draw: func(d *faults.Draw, f *faults.Fault) bool {
		f.Node, f.For = d.AnyNode(), sim.Forever
		return d.Nodes >= 3
	},
	Start: stallDisk.Start, Tell: stallDisk.Tell,
}

var stallDisk = faults.Named("stall-disk")

// settings are what the nodes of a run share.
type settings struct {
	*scenario.Config
	raft       raft.Config
	rpcTimeout time.Duration
	pipeline   int
	fastPath   bool
	monotonic  bool
	reads      string
}

// longestBackoff is how long the library can wait before it tries a follower again.
const longestBackoff = 10240 * time.Millisecond

// timeoutsToRecover leaves room for a long run of split votes.
const timeoutsToRecover = 60

func setup(c *scenario.Config) (scenario.System, error) {
	election := c.Range("election-timeout")
	timeout := election.Min
	if election.Max != timeout && election.Max != 2*timeout {
		return scenario.System{}, fmt.Errorf("election-timeout %s: hashicorp/raft always waits from T to twice T", election)
	}
	s := &settings{
		Config:     c,
		raft:       libraryConfig(c, timeout),
		rpcTimeout: c.Duration("rpc-timeout"),
		pipeline:   c.Int("pipeline"),
		fastPath:   c.Bool("fast-path"),
		monotonic:  c.Bool("monotonic"),
		reads:      c.Choice("reads"),
	}
	if err := raft.ValidateConfig(&s.raft); err != nil {
		return scenario.System{}, fmt.Errorf("hashicorp/raft refuses an election-timeout of %s: %w", timeout, err)
	}
	if s.rpcTimeout < timeout {
		return scenario.System{}, fmt.Errorf("rpc-timeout (%s) must be at least election-timeout (%s)", s.rpcTimeout, timeout)
	}
	return scenario.System{
		Start:    s.start,
		Timeout:  timeout,
		Deadline: longestBackoff + 2*s.rpcTimeout + timeoutsToRecover*timeout,
		CatchUp:  true,
		CutLinks: !s.raft.PreVoteDisabled,
	}, nil
}

func libraryConfig(c *scenario.Config, timeout time.Duration) raft.Config {
	config := raft.Config{
		ProtocolVersion:    raft.ProtocolVersionMax,
		LocalID:            "unset", // Each node sets its own, but validation needs one.
		NoLegacyTelemetry:  true,
		HeartbeatTimeout:   timeout,
		ElectionTimeout:    timeout,
		LeaderLeaseTimeout: timeout,
		CommitTimeout:      timeout / 4,
		PreVoteDisabled:    !c.Bool("pre-vote"),
		MaxAppendEntries:   c.Int("max-append"),
		BatchApplyCh:       c.Bool("batch-apply"),
		SnapshotInterval:   timeout / 2,
		SnapshotThreshold:  uint64(c.Int("snapshot-interval")),
		TrailingLogs:       uint64(c.Int("snapshot-trailing")),
	}
	if config.SnapshotThreshold == 0 {
		config.SnapshotInterval = 2 * sim.MaxTime // The library cannot be told to take none, but no run lasts so long.
	}
	return config
}
