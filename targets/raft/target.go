package raft

import (
	"cmp"
	"fmt"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/protocols/raft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Target is Raft, with a key-value or any other service on top.
var Target = &scenario.Target{
	Name:    "raft",
	Doc:     "Raft, with pre-vote, transfer, membership change, snapshots, sessions and three kinds of safe read",
	Setup:   setup,
	Nodes:   scenario.Sizes{Min: 1, Max: int(raft.MaxID), Draw: []int{3, 3, 3, 3, 3, 3, 3, 5, 5, 4, 4, 2, 1}},
	Options: options,
	Words:   checkers.Words{Epoch: "term"},
	Messages: sim.Messages{
		Type:     func(message any) string { return message.(*raft.Message).Kind.String() },
		Describe: func(message any) string { return describe(message.(*raft.Message)) },
		Recode:   recode,
	},
	MessageTypes: []string{
		"AppendEntries", "AppendEntries", "AppendEntries", "AppendReply", "AppendReply",
		"RequestVote", "RequestVote", "VoteReply", "VoteReply", "PreVote", "PreVoteReply",
		"InstallSnapshot", "TimeoutNow", "StaleTerm", "Forward", "ForwardReply", "Introduce",
	},
	Marks:   declaredMarks(),
	Faults:  []*faults.Kind{faults.Reconfigure, faults.Transfer, replace},
	Presets: []scenario.Preset{figure16},
}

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

// cluster is what the nodes of one run have in common.
type cluster struct {
	options           raft.Options
	service           *workload.Service
	fsync, localReads bool

	started sim.NodeSet // the nodes whose next start is a restart

	founding raft.Snapshot // what Bootstrap stores
	founders sim.NodeSet   // the nodes on whose disks it did so, before the run

	// What an operator knows, who is to replace a node.
	enrolled  sim.NodeSet            // founded the cluster, or a leader has sent them something since they were last erased
	lastNamed [raft.MaxID + 1]uint64 // the highest index at which any node has had this one as a member
	erased    sim.NodeSet
	unborn    sim.NodeSet // erased, and not started since
}

func setup(c *scenario.Config) (scenario.System, error) {
	if total := c.Nodes + c.Spares; total > int(raft.MaxID) {
		return scenario.System{}, fmt.Errorf("raft runs at most %d nodes, spares included, not %d", raft.MaxID, total)
	}
	election, reads := c.Range("election-timeout"), c.Choice("reads")
	if election.Min <= 0 {
		return scenario.System{}, fmt.Errorf("election-timeout %s must be above zero", election)
	}
	k := &cluster{service: c.Service, fsync: c.Bool("fsync"), localReads: reads == "local", options: raft.Options{
		ElectionMin:      election.Min,
		ElectionMax:      election.Max,
		Heartbeat:        c.Duration("heartbeat"),
		PreVote:          c.Bool("pre-vote"),
		CheckQuorum:      c.Bool("check-quorum"),
		BatchDelay:       c.Duration("batch-delay"),
		MaxEntries:       c.Int("max-entries"),
		MaxInflight:      c.Int("max-inflight"),
		SlowBacktracking: !c.Bool("fast-backtracking"),
		SnapshotInterval: cmp.Or(uint64(c.Int("snapshot-interval")), raft.NoSnapshots),
		SnapshotTrailing: uint64(c.Int("snapshot-trailing")),
		Reads:            readModes[reads],
		MaxPending:       c.Int("max-pending"),
	}}
	k.founders, k.enrolled = sim.FirstNodes(c.Nodes), sim.FirstNodes(c.Nodes)
	k.founding.Config.Voters = servers(k.founders)
	system := scenario.System{
		Start:     k.start,
		Timeout:   election.Min,
		Heartbeat: cmp.Or(k.options.Heartbeat, election.Min/3),
		Deadline:  100 * (election.Max + k.options.BatchDelay),
		CatchUp:   true,
		// Check-quorum makes a leader that is cut off let go of the followers that still hear it,
		// and followers that hear a leader ignore a node that does not.
		CutLinks: k.options.CheckQuorum, Stable: k.options.CheckQuorum, RisingEpochs: true,
	}
	if election.Max-election.Min < election.Min/4 {
		system.Deadline = sim.Forever // With so little randomness, votes can split for minutes.
	}
	if k.options.Reads == raft.ReadByLease {
		bound := c.Ratio("drift-bound")
		if bound <= 0 || bound >= sim.Always {
			return scenario.System{}, fmt.Errorf("drift-bound %s must be above 0%% and below 100%%", bound)
		}
		// While a fast follower's promise runs out, a slow leader's clock gains only this share of it.
		share := sim.Ratio(int64(sim.Always-bound) * int64(sim.Always) / int64(sim.Always+bound))
		system.ClockBound, k.options.ClockDrift = bound, election.Min-share.Of(election.Min)
	}
	return system, k.options.Check()
}

func recode(message any) (any, error) {
	data, err := message.(*raft.Message).AppendBinary(make([]byte, 0, 128))
	if err != nil {
		return nil, err
	}
	decoded := new(raft.Message)
	return decoded, decoded.UnmarshalBinary(data)
}

// Both sides call the first node 1, but a NodeSet keeps it in bit 0.
func servers(s sim.NodeSet) raft.Set { return raft.Set(s) << 1 }
func nodes(s raft.Set) sim.NodeSet   { return sim.NodeSet(s >> 1) }
