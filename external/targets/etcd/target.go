package etcd

import (
	"errors"
	"fmt"
	"time"

	"go.etcd.io/raft/v3"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Target is etcd's Raft library, with a key-value or any other service on top.
var Target = &scenario.Target{
	Name:     "etcd",
	Doc:      "go.etcd.io/raft/v3 as released, with membership change, snapshots, flow control and asynchronous storage",
	Setup:    setup,
	Nodes:    scenario.Sizes{Min: 1, Draw: []int{3, 3, 3, 3, 3, 3, 3, 5, 5, 4, 2, 2, 1}},
	Options:  options,
	Words:    checkers.Words{Epoch: "term"},
	Messages: sim.Messages{Type: messageType, Describe: describeMessage},
	MessageTypes: []string{
		"MsgApp", "MsgApp", "MsgApp", "MsgAppResp", "MsgAppResp", "MsgAppResp", "MsgVote", "MsgVote", "MsgVoteResp", "MsgVoteResp",
		"MsgHeartbeat", "MsgHeartbeatResp", "MsgPreVote", "MsgPreVoteResp", "MsgSnap", "MsgTimeoutNow",
		"MsgProp", "MsgReadIndex", "MsgReadIndexResp", "MsgTransferLeader",
	},
	Marks:       marks,
	Faults:      []*faults.Kind{reconfigure, faults.Transfer, campaign, suspect, stallApply},
	Invariants:  invariants,
	Unavailable: errTimerFields,
}

// cluster is what the nodes of one run have in common.
type cluster struct {
	config  raft.Config // but for ID, Storage and Logger
	voters  sim.NodeSet // of the first configuration
	service *workload.Service

	timeout, tick                       time.Duration
	readyDelay, appendDelay, applyDelay time.Duration
	snapshotInterval, snapshotTrailing  uint64

	threads                 bool // storage is staged or async
	earlySend, earlyAdvance bool
	logReads, hold          bool
	oldChanges, autoLeave   bool
	minVoters               int

	latest    []*node // the last incarnation of each node, by ID
	committed entryID // the last entry that a leader has committed
}

// timeoutsToRecover leaves room for a long run of split votes.
const timeoutsToRecover = 200

func setup(c *scenario.Config) (scenario.System, error) {
	config, err := libraryConfig(c)
	if err != nil {
		return scenario.System{}, err
	}
	k := newCluster(c, config)
	if err := k.setTicks(c.Range("election-timeout"), c.Duration("heartbeat")); err != nil {
		return scenario.System{}, err
	}
	system := scenario.System{
		Start:     k.start,
		Timeout:   k.timeout,
		Heartbeat: k.tick * time.Duration(k.config.HeartbeatTick),
		Deadline:  timeoutsToRecover * k.timeout,
		CatchUp:   true,
		CutLinks:  config.CheckQuorum,
		Stable:    config.CheckQuorum,
	}
	if !k.threads {
		system.Excludes = []string{stallApply.Name}
	}
	if k.readyDelay+k.appendDelay+k.applyDelay > k.timeout/2 {
		system.Deadline = sim.Forever // So slow a host may never finish an election in time.
	}
	return system, nil
}

func libraryConfig(c *scenario.Config) (raft.Config, error) {
	config := raft.Config{
		PreVote:                   c.Bool("pre-vote"),
		CheckQuorum:               c.Bool("check-quorum"),
		StepDownOnRemoval:         c.Bool("step-down-on-removal"),
		DisableProposalForwarding: !c.Bool("forward"),
		AsyncStorageWrites:        c.Choice("storage") == "async",
		MaxSizePerMsg:             uint64(c.Int("max-append-bytes")),
		MaxInflightMsgs:           c.Int("max-inflight"),
		MaxInflightBytes:          uint64(c.Int("max-inflight-bytes")),
		MaxCommittedSizePerReady:  uint64(c.Int("max-apply-bytes")),
		MaxUncommittedEntriesSize: uint64(c.Int("max-uncommitted-bytes")),
	}
	if c.Choice("reads") == "lease" {
		if !config.CheckQuorum {
			return config, errors.New("reads=lease needs check-quorum=true")
		}
		config.ReadOnlyOption = raft.ReadOnlyLeaseBased
	}
	if config.MaxInflightBytes != 0 && config.MaxInflightBytes < config.MaxSizePerMsg {
		return config, errors.New("max-inflight-bytes must be 0, or at least max-append-bytes")
	}
	return config, nil
}

func newCluster(c *scenario.Config, config raft.Config) *cluster {
	k := &cluster{
		config:           config,
		voters:           sim.FirstNodes(c.Nodes),
		service:          c.Service,
		readyDelay:       c.Duration("ready-delay"),
		snapshotInterval: uint64(c.Int("snapshot-interval")),
		snapshotTrailing: uint64(c.Int("snapshot-trailing")),
		threads:          c.Choice("storage") != "sync",
		earlySend:        c.Bool("early-send"),
		earlyAdvance:     c.Bool("early-advance"),
		logReads:         c.Choice("reads") == "log",
		hold:             c.Bool("hold"),
		oldChanges:       c.Choice("conf-change") == "v1",
		autoLeave:        c.Bool("auto-leave"),
		minVoters:        c.Int("min-voters"),
		latest:           make([]*node, 1+c.Nodes+c.Spares),
	}
	if k.threads {
		k.appendDelay = c.Duration("append-delay")
		k.applyDelay = c.Duration("apply-delay")
	}
	return k
}

// electionTicks is the least that the library suggests.
const electionTicks = 10

// setTicks finds a tick that divides the heartbeat interval, and goes at least ten times into the election timeout.
func (k *cluster) setTicks(election sim.Range, heartbeat time.Duration) error {
	k.timeout = election.Min
	if election.Max != election.Min && election.Max != 2*election.Min {
		return fmt.Errorf("election-timeout %s: etcd always waits from T to twice T", election)
	}
	if heartbeat == 0 {
		heartbeat = k.timeout / 3
	}
	if heartbeat < time.Microsecond || heartbeat < k.timeout/1000 || heartbeat > k.timeout/10*9 {
		return fmt.Errorf("heartbeat %s must be 1µs or more, and from 0.1%% to 90%% of the election timeout, %s",
			sim.FormatDuration(heartbeat), sim.FormatDuration(k.timeout))
	}
	ticksPerHeartbeat := (electionTicks*heartbeat + k.timeout - 1) / k.timeout // rounded up
	k.tick = heartbeat / ticksPerHeartbeat
	k.config.HeartbeatTick = int(ticksPerHeartbeat)
	k.config.ElectionTick = int((k.timeout + k.tick/2) / k.tick) // rounded to the nearest
	return nil
}
