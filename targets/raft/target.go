package raft

import (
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
		Type:     func(message any) string { return typeNames[message.(*raft.Message).Kind] },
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

// typeNames spares each send a call.
var typeNames = func() (names [256]string) {
	for i := range names {
		names[i] = raft.MessageKind(i).String()
	}
	return names
}()

// cluster is what the nodes of one run have in common.
type cluster struct {
	options           raft.Options
	service           *workload.Service
	fsync, localReads bool

	started sim.NodeSet // the nodes whose next start is a restart

	founding raft.Snapshot // what Bootstrap stores
	founders sim.NodeSet   // the nodes on whose disks it did so, before the run

	// What an operator knows, who is to replace a node.
	enrolled      sim.NodeSet            // founded the cluster, or a leader has sent them something since they were last erased
	lastNamed     [raft.MaxID + 1]uint64 // the highest index at which any node has had this one as a member
	erased        sim.NodeSet
	awaitingStart sim.NodeSet // erased, and not started since
}

// electionsToRecover leaves room for a long run of split votes.
const electionsToRecover = 100

func setup(c *scenario.Config) (scenario.System, error) {
	if total := c.Nodes + c.Spares; total > int(raft.MaxID) {
		return scenario.System{}, fmt.Errorf("raft runs at most %d nodes, spares included, not %d", raft.MaxID, total)
	}
	election := c.Range("election-timeout")
	if election.Min <= 0 {
		return scenario.System{}, fmt.Errorf("election-timeout %s must be above zero", election)
	}
	k := &cluster{
		options:    serverOptions(c, election),
		service:    c.Service,
		fsync:      c.Bool("fsync"),
		localReads: c.Choice("reads") == "local",
		founders:   sim.FirstNodes(c.Nodes),
		enrolled:   sim.FirstNodes(c.Nodes),
	}
	k.founding.Config.Voters = servers(k.founders)
	system := scenario.System{
		Start:        k.start,
		Timeout:      election.Min,
		Heartbeat:    k.options.Heartbeat,
		Deadline:     electionsToRecover * (election.Max + k.options.BatchDelay),
		CatchUp:      true,
		RisingEpochs: true,
		// Check-quorum makes a leader that is cut off let go of the followers that still hear it,
		// and followers that hear a leader ignore a node that does not.
		CutLinks: k.options.CheckQuorum,
		Stable:   k.options.CheckQuorum,
	}
	if system.Heartbeat == 0 {
		system.Heartbeat = election.Min / 3 // the library's default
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
		system.ClockBound = bound
		k.options.ClockDrift = election.Min - share.Of(election.Min)
	}
	return system, k.options.Check()
}

func recode(message any) (any, error) {
	const usualSize = 128
	data, err := message.(*raft.Message).AppendBinary(make([]byte, 0, usualSize))
	if err != nil {
		return nil, err
	}
	decoded := new(raft.Message)
	return decoded, decoded.UnmarshalBinary(data)
}

// Both sides call the first node 1, but a NodeSet keeps it in bit 0.
func servers(s sim.NodeSet) raft.Set { return raft.Set(s) << 1 }
func nodes(s raft.Set) sim.NodeSet   { return sim.NodeSet(s >> 1) }
