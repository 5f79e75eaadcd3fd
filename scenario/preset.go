package scenario

import (
	"time"

	"github.com/quorumsim/quorumsim/sim"
)

// A Preset is a published failover experiment that a latency study can repeat on a target.
type Preset struct {
	Name, Doc string
	Credit    string // for the published figures, short enough to stand under a plot

	Nodes, Clients int
	Network, Sync  sim.Range     // the one-way delay, and the time of a disk's sync
	Limit          time.Duration // on one trial
	Series         []PresetSeries

	// Stage, if set, takes a driven run from its steady state to the one in which the experiment loses its leader.
	// The first client belongs to the study.
	Stage func(x *Execution, leader sim.ID) error
}

// A PresetSeries is one curve of an experiment.
type PresetSeries struct {
	Name      string
	Panel     string // series with the same one are drawn together, under it as a title
	Trials    int    // as many as the experiment had
	Options   map[string]string
	Published []Quantile // in rising order
}

// A Quantile says that a share of the trials took at most some time.
type Quantile struct {
	Share sim.Ratio
	Time  time.Duration
}
