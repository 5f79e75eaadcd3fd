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

func setup(c *scenario.Config) (scenario.System, error) {
	size := func(name string) uint64 { return uint64(c.Int(name)) }
	storage, reads := c.Choice("storage"), c.Choice("reads")
	k := &cluster{
		config: raft.Config{
			PreVote:                   c.Bool("pre-vote"),
			CheckQuorum:               c.Bool("check-quorum"),
			StepDownOnRemoval:         c.Bool("step-down-on-removal"),
			DisableProposalForwarding: !c.Bool("forward"),
			AsyncStorageWrites:        storage == "async",
			MaxSizePerMsg:             size("max-append-bytes"),
			MaxInflightMsgs:           c.Int("max-inflight"),
			MaxInflightBytes:          size("max-inflight-bytes"),
			MaxCommittedSizePerReady:  size("max-apply-bytes"),
			MaxUncommittedEntriesSize: size("max-uncommitted-bytes"),
		},
		voters: sim.FirstNodes(c.Nodes), service: c.Service,
		readyDelay:       c.Duration("ready-delay"),
		snapshotInterval: size("snapshot-interval"), snapshotTrailing: size("snapshot-trailing"),
		threads: storage != "sync", earlySend: c.Bool("early-send"), earlyAdvance: c.Bool("early-advance"),
		minVoters: c.Int("min-voters"), latest: make([]*node, 1+c.Nodes+c.Spares),
		logReads: reads == "log", hold: c.Bool("hold"), oldChanges: c.Choice("conf-change") == "v1", autoLeave: c.Bool("auto-leave"),
	}
	if reads == "lease" {
		if k.config.ReadOnlyOption = raft.ReadOnlyLeaseBased; !k.config.CheckQuorum {
			return scenario.System{}, errors.New("reads=lease needs check-quorum=true")
		}
	}
	if limit := k.config.MaxInflightBytes; limit != 0 && limit < k.config.MaxSizePerMsg {
		return scenario.System{}, errors.New("max-inflight-bytes must be 0, or at least max-append-bytes")
	}
	if err := k.setTicks(c.Range("election-timeout"), c.Duration("heartbeat")); err != nil {
		return scenario.System{}, err
	}
	system := scenario.System{Start: k.start, Timeout: k.timeout, Deadline: 200 * k.timeout, CatchUp: true}
	system.CutLinks, system.Stable = k.config.CheckQuorum, k.config.CheckQuorum
	system.Heartbeat = k.tick * time.Duration(k.config.HeartbeatTick)
	if k.threads {
		k.appendDelay, k.applyDelay = c.Duration("append-delay"), c.Duration("apply-delay")
	} else {
		system.Excludes = []string{stallApply.Name}
	}
	if k.readyDelay+k.appendDelay+k.applyDelay > k.timeout/2 {
		system.Deadline = sim.Forever // So slow a host may never finish an election in time.
	}
	return system, nil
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
	ticks := (electionTicks*heartbeat + k.timeout - 1) / k.timeout
	k.tick = heartbeat / ticks
	k.config.HeartbeatTick, k.config.ElectionTick = int(ticks), int((k.timeout+k.tick/2)/k.tick)
	return nil
}
