package scenario

import (
	"maps"
	"slices"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

const (
	// Format is the version of the scenario file that this package reads and writes.
	Format = 1
	// MaxSeed is the highest seed, so that JSON can hold any.
	MaxSeed = 1<<53 - 1
)

// A Scenario is everything that decides a run, apart from the target's code. Make one with [New].
type Scenario struct {
	Format    int               `key:"format,always"`
	Target    string            `key:"target,always"`
	Source    Source            `key:"source"` // where simrun finds the target, if not by its name; it has no effect on the run
	Seed      uint64            `key:"seed,always"`
	Nodes     int               `key:"nodes,always"`
	Spares    int               `key:"spares"`    // nodes outside the first configuration
	Byzantine faults.Who        `key:"byzantine"` // faulty for the whole run, and never judged
	Options   map[string]string `key:"options"`
	Network   network.Config    `key:"network"`
	Disk      Disk              `key:"disk"`
	// Calm is when the faults end. Zero is once the plan and the listed operations have had their time,
	// and no sooner than ten time-outs.
	Calm     time.Duration   `key:"calm" zero:"the faults would end before any began; leave it out to give each its time"`
	Workload workload.Config `key:"workload"`
	Faults   []faults.Fault  `key:"faults"`
	// Budget is the most events that the run may take. Zero is a budget that grows with time, nodes and operations.
	Budget int `key:"budget" zero:"the run could take no event; leave it out for a budget that fits the scenario"`
	// Pinned names what shrinking must leave as it is: options, and [PinnedNodes] and its like. It has no effect on the run.
	Pinned   []string `key:"pinned"`
	Recorded Recorded `key:"recorded"`
}

// What can be pinned besides options.
const (
	PinnedNodes     = "nodes"
	PinnedByzantine = "byzantine" // how many nodes are
	PinnedClients   = "clients"
	PinnedFaults    = "faults" // no fault is turned into one of another kind
)

// Pins reports whether shrinking must leave something as it is.
func (s *Scenario) Pins(name string) bool { return slices.Contains(s.Pinned, name) }

// Disk describes healthy disks.
type Disk struct {
	Sync sim.Range `key:"sync"` // how long a sync takes
}

// Recorded is how a scenario ended when it was saved. It has no effect on the run.
type Recorded struct {
	Check       string `key:"check"`
	Fingerprint string `key:"fingerprint"`
}

// New returns the scenario of a file that names only its target.
func New(t *Target) *Scenario {
	return &Scenario{
		Format: Format, Target: t.Name, Seed: 1, Nodes: t.Nodes.OrDefault().Draw[0],
		Network: network.Config{Latency: sim.Range{Min: time.Millisecond, Max: 5 * time.Millisecond}},
		Workload: workload.Config{
			Service: t.AllServices()[0].Name, Clients: 2, Operations: 10, Keys: 1, Reads: 50 * sim.Percent,
			Think: sim.Range{Max: 100 * time.Millisecond},
		},
	}
}

// Clone returns a copy that shares nothing with the scenario.
func (s *Scenario) Clone() *Scenario {
	c := *s
	c.Options, c.Faults, c.Pinned = maps.Clone(s.Options), slices.Clone(s.Faults), slices.Clone(s.Pinned)
	c.Network.Links, c.Workload.List = slices.Clone(s.Network.Links), slices.Clone(s.Workload.List)
	return &c
}

// calmTime returns when the calm phase begins, given the target's time scale.
func (s *Scenario) calmTime(timeout time.Duration) time.Duration {
	if s.Calm != 0 {
		return s.Calm
	}
	calm, previous := 10*timeout, time.Duration(0)
	for _, f := range s.Faults {
		end := f.At + f.After
		if f.For != sim.Forever {
			end += f.For
		}
		if f.When != "" {
			end += 10 * timeout
		}
		if f.Then {
			end += previous
		}
		previous = min(end, sim.MaxTime)
		calm = max(calm, previous+timeout)
	}
	for _, op := range s.Workload.List {
		calm = max(calm, op.At+timeout)
	}
	return calm
}
