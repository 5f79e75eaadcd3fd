package pbft

import (
	"math"

	"github.com/quorumsim/quorumsim/protocols/pbft"
	"github.com/quorumsim/quorumsim/scenario"
)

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

func protocolConfig(c *scenario.Config) pbft.Config {
	timeout := c.Duration("view-timeout")
	interval := pbft.Seq(c.Int("checkpoint-interval"))
	return pbft.Config{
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
	}
}
