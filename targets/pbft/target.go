package pbft

import (
	"errors"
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
		Type:     func(message any) string { return typeNames[message.(*pbft.Message).Type] },
		Describe: func(message any) string { return describe(message.(*pbft.Message)) },
		Contents: func(message any) sim.Contents { return contents(message.(*pbft.Message)) },
		Recode:   recode,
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

// typeNames spares each send a call.
var typeNames = func() (names [256]string) {
	for i := range names {
		names[i] = pbft.Type(i).String()
	}
	return names
}()

// cluster is what the nodes and clients of one run have in common.
type cluster struct {
	config  pbft.Config
	service *workload.Service
	keys    keyring
	fsync   bool
}

func setup(c *scenario.Config) (scenario.System, error) {
	k := &cluster{config: protocolConfig(c), service: c.Service, keys: &cheapKeys{}, fsync: c.Bool("fsync")}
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
		Timeout:     k.config.ViewTimeout,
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

func recode(message any) (any, error) {
	const usualSize = 512
	return pbft.Decode(message.(*pbft.Message).Encode(make([]byte, 0, usualSize)))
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
