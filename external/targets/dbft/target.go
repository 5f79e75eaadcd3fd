package dbft

import (
	"errors"
	"time"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/sim/bubble"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	markPropose    = "block proposed"
	markPrepare    = "proposal accepted"
	markCommit     = "commit sent"
	markChangeView = "view change asked"
	markRecover    = "recovery asked"
	markFetched    = "block fetched"
	markMissing    = "transactions missing"
)

// Target is nspcc-dev/dbft.
var Target = &scenario.Target{
	Name: "dbft", Doc: "github.com/nspcc-dev/dbft v0.4.0, the PBFT variant of the Neo blockchain",
	Setup: setup, Unavailable: bubble.Check(),
	Nodes: scenario.Sizes{Min: 4, Draw: []int{4, 4, 4, 4, 4, 4, 5, 7}},
	Words: checkers.Words{Epoch: "view", Index: "height"},
	Options: []scenario.Option{
		{Name: "block-time", Doc: "TimePerBlock", Type: scenario.Duration, Default: "100ms"},
		{
			Name: "idle-blocks", Doc: "MaxTimePerBlock, in block times; 1 makes empty blocks at the usual pace",
			Type: scenario.Int, Min: 1, Max: 100, Default: "1", Draw: []string{"1", "1", "4"},
		},
		{
			Name: "block-size", Doc: "the most transactions in a block",
			Type: scenario.Int, Min: 1, Default: "64", Draw: []string{"64", "1"},
		},
	},
	Messages: sim.Messages{Type: messageType, Contents: contents},
	MessageTypes: []string{
		"PrepareRequest", "PrepareResponse", "PrepareResponse", "Commit", "Commit", "ChangeView", "RecoveryRequest", "RecoveryMessage",
		"GetTransactions", "Transactions", "GetBlocks", "Blocks", "Receipt",
	},
	Marks: []scenario.Mark{
		{Name: markPropose, Text: "proposes {digest} in view {epoch}"},
		{Name: markPrepare, Text: "prepares {digest} in view {epoch}"},
		{Name: markCommit, Text: "signs {digest} in view {epoch}, and can no longer change view"},
		{Name: markChangeView, Text: "asks to leave view {epoch}"},
		{Name: markRecover, Text: "asks for recovery in view {epoch}"},
		{Name: markFetched, Text: "fetches block {index} from {node}"},
		{Name: markMissing, Text: "lacks {n} of the proposed transactions"},
	},
	Lies: lies,
}

// settings are what the nodes of a run share.
type settings struct {
	*scenario.Config
	blockTime  time.Duration
	idleBlocks int
	blockSize  int
}

func tolerated(validators int) int { return (validators - 1) / 3 }
func quorum(validators int) int    { return validators - tolerated(validators) }

func setup(c *scenario.Config) (scenario.System, error) {
	s := &settings{Config: c, blockTime: c.Duration("block-time"), idleBlocks: c.Int("idle-blocks"), blockSize: c.Int("block-size")}
	if s.blockTime < time.Millisecond || s.blockTime > time.Minute {
		return scenario.System{}, errors.New("block-time must be from 1ms to 1m")
	}
	return scenario.System{
		Start:   s.start,
		Timeout: 2 * s.blockTime,
		Client: func(env *sim.Env, timeout time.Duration) workload.Client {
			return &client{env: env, validators: c.Nodes, timeout: timeout}
		},
		// The library stores nothing, so a validator that restarts has forgotten what it
		// signed. That is the Byzantine fault amnesia.
		Excludes:  []string{"crash", "disk-error"},
		Byzantine: tolerated(c.Nodes),
		Quorum:    quorum,
		CatchUp:   true,
		Deadline:  s.deadline(),
	}, nil
}

// deadline allows for the library's time-out, which doubles with each view.
func (s *settings) deadline() time.Duration {
	const (
		longestView     = 256 // in block times, of a view in which the faults may leave the nodes
		mostFaultyViews = 4   // each faulty primary after that costs another, up to so many
	)
	faultyViews := min(tolerated(s.Nodes), mostFaultyViews)
	return (2 * longestView * s.blockTime) << faultyViews
}
