package pbft

import (
	"errors"
	"math"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Target is PBFT, with its own client and its lies.
var Target = &scenario.Target{
	Name:    "pbft",
	Doc:     "Practical Byzantine Fault Tolerance, with view changes, checkpoints, state transfer and fast reads",
	Setup:   setup,
	Nodes:   scenario.Sizes{Min: pbft.MinReplicas, Max: pbft.MaxReplicas, Draw: []int{4, 4, 4, 4, 4, 4, 4, 5, 6, 7}},
	Options: options,
	Words:   checkers.Words{Epoch: "view", Leader: "primary", Index: "sequence"},
	Messages: sim.Messages{
		Type:     func(message any) string { return message.(*pbft.Message).Type.String() },
		Describe: func(message any) string { return describe(message.(*pbft.Message)) },
		Contents: func(message any) sim.Contents { return contents(message.(*pbft.Message)) },
		Recode:   func(message any) (any, error) { return pbft.Decode(message.(*pbft.Message).Encode(nil)) },
	},
	MessageTypes: names(
		pbft.PrePrepare, pbft.PrePrepare, pbft.Prepare, pbft.Prepare, pbft.Commit, pbft.Commit, pbft.Commit,
		pbft.ViewChange, pbft.ViewChange, pbft.NewView, pbft.Checkpoint, pbft.Status, pbft.CommitProof,
		pbft.CheckpointProof, pbft.State, pbft.Request, pbft.Reply, pbft.Read, pbft.ReadReply,
	),
	Marks: declaredMarks(),
	Lies:  lies,

	Equivocation: "other-request",
}

var options = []scenario.Option{
	{
		Name: "view-timeout", Doc: "how long a backup waits for a request to execute before it asks for the next view",
		Type: scenario.Duration, Default: "100ms",
	},
	{
		Name: "backoff", Doc: "how many times the view timeout may double while views fail",
		Type: scenario.Int, Min: 3, Max: 16, Default: "4", Draw: []string{"3", "4"},
	},
	{
		Name: "status-interval", Doc: "time between the Status messages that prompt retransmission, as a share of the view timeout",
		Type: scenario.Ratio, Default: "50%", Draw: []string{"25%", "50%", "100%", "200%", "400%"},
	},
	{
		Name: "checkpoint-interval", Doc: "sequences between checkpoints",
		Type: scenario.Int, Min: 1, Max: 4096, Default: "16", Draw: []string{"1", "2", "3", "4", "8", "16"},
	},
	{
		Name: "window", Doc: "checkpoint intervals between the water marks",
		Type: scenario.Int, Min: 1, Max: 16, Default: "2", Draw: []string{"1", "2", "2", "3"},
	},
	{
		Name: "batch", Doc: "most requests at one sequence",
		Type: scenario.Int, Min: 1, Default: "1", Draw: []string{"1", "2", "8"},
	},
	{
		Name: "pipeline", Doc: "most sequences that the primary keeps in flight",
		Type: scenario.Int, Min: 1, Default: "8", Draw: []string{"1", "2", "8", "8"},
	},
	{
		Name: "client-window", Doc: "most requests that a client has outstanding, and replies kept for each client",
		Type: scenario.Int, Min: 1, Max: pbft.MaxClientWindow, Default: "4", Draw: []string{"1", "2", "4", "4"},
	},
	{
		Name: "reads", Doc: "ordered like writes, or fast: answered at once, with a quorum of replies needed for every result",
		Choices: []string{"ordered", "fast"}, Default: "ordered", Draw: []string{"ordered", "fast"},
	},
	{
		Name: "crypto", Doc: "cheap stand-ins for digests and signatures, or real SHA-256 and Ed25519",
		Choices: []string{"cheap", "real"}, Default: "cheap",
	},
	{
		Name: "fsync", Doc: "sync before speaking; without it a restart can be a Byzantine fault",
		Type: scenario.Bool, Default: "true",
	},
}

// cluster is what the nodes and clients of one run have in common.
type cluster struct {
	config  pbft.Config
	service *workload.Service
	keys    keyring
	fsync   bool
}

func setup(c *scenario.Config) (scenario.System, error) {
	timeout, interval := c.Duration("view-timeout"), pbft.Seq(c.Int("checkpoint-interval"))
	k := &cluster{service: c.Service, fsync: c.Bool("fsync"), keys: cheapKeys{}, config: pbft.Config{
		Replicas:           c.Nodes,
		CheckpointInterval: interval,
		Window:             interval * pbft.Seq(c.Int("window")),
		MaxBatch:           c.Int("batch"),
		MaxCommand:         math.MaxInt, // the simulated network carries any size
		Pipeline:           c.Int("pipeline"),
		ClientWindow:       c.Int("client-window"),
		FastReads:          c.Choice("reads") == "fast",
		ViewTimeout:        timeout,
		MaxViewTimeout:     timeout << c.Int("backoff"),
		StatusInterval:     c.Ratio("status-interval").Of(timeout),
		RetryInterval:      timeout,
	}}
	if err := k.config.Validate(); err != nil {
		return scenario.System{}, err
	}
	if c.Spares > 0 {
		return scenario.System{}, errors.New("pbft has a fixed membership, so it takes no spares")
	}
	if c.Choice("crypto") == "real" {
		k.keys = newRealKeys(c.Nodes, c.Clients)
	}
	return scenario.System{
		Start:       func(env *sim.Env) sim.Node { return k.startNode(env) },
		Client:      func(env *sim.Env, retry time.Duration) workload.Client { return k.startClient(env, retry) },
		Timeout:     timeout,
		Heartbeat:   k.config.StatusInterval,
		Outstanding: k.config.ClientWindow,
		Byzantine:   k.config.Faults(),
		Quorum:      func(int) int { return k.config.Quorum() },
		Deadline:    k.config.RecoveryTime(c.Clients * c.Outstanding),
		// A new view prepares a whole window again, with a sync for each sequence, and its time-out has a limit.
		SlowestSync: max(k.config.MaxViewTimeout/time.Duration(2*k.config.Window), 1),
		CatchUp:     true,
		CutLinks:    true,
	}, nil
}

func names(types ...pbft.Type) []string {
	list := make([]string, len(types))
	for i, t := range types {
		list[i] = t.String()
	}
	return list
}

// The simulator counts from 1 and the protocol from 0, and both put clients after 64 replicas.
func address(id pbft.ID) sim.ID  { return sim.ID(id) + 1 }
func identity(id sim.ID) pbft.ID { return pbft.ID(id - 1) }
