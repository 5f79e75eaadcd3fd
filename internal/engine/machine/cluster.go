package machine

import (
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/hidden"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/process"
	"github.com/quorumsim/quorumsim/internal/engine/streams"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// A Place is what a command may depend on.
type Place struct {
	ID      sim.ID
	Nodes   int         // spares included
	Members sim.NodeSet // the first ones or, for a node that joins, the present ones
	Joins   bool        // the node was added to a running cluster
}

// A Command says how to start a program.
type Command struct {
	Path  string   // of an executable that was built with the simulated kernel
	Args  []string // from the program's name on
	Env   []string
	Files map[string]string // that its disk starts with
}

// A Cluster is the programs of one run.
type Cluster struct {
	Config  *scenario.Config
	Timeout time.Duration
	Stagger time.Duration // between the first starts of one node and the next
	Date    time.Time     // at time zero
	Ext4    bool
	Refused []string // system calls to answer with ENOSYS
	Rules   []Rule

	Node, Client func(Place) (Command, error)

	membership
	processes process.Group
	takeovers uint64 // stands in for the epoch, if the log names none
	broken    sim.ID // a node that needs repair, if there is one
}

// System returns how to start the cluster's nodes and clients.
func (c *Cluster) System() (scenario.System, error) {
	c.members = sim.FirstNodes(c.Config.Nodes)
	if _, err := c.Node(c.placeOf(1)); err != nil {
		return scenario.System{}, err
	}
	system := scenario.System{
		Start: c.start, Timeout: c.Timeout, SendOnce: true,
		FormsIn: time.Duration(c.Config.Nodes) * c.Stagger, Excuse: c.excuse,
	}
	*hidden.Of(&system) = c.newClient
	return system, nil
}

func (c *Cluster) excuse(sound sim.NodeSet) string {
	switch {
	case c.broken != 0:
		return c.broken.String() + " logs that it needs an operator's repair"
	case c.waitsForJoiner(sound):
		return "a quorum may need " + c.changing.String() + ", which starts only once the operator hears that it has been added"
	}
	return ""
}

func (c *Cluster) start(env *sim.Env) sim.Node {
	m := c.machineOf(kernel.Of(env))
	m.powerOn()
	return m
}

// turnOf returns the earliest time at which a machine starts its program.
func (c *Cluster) turnOf(id sim.ID) time.Duration {
	if id.IsClient() || int(id) > c.Config.Nodes {
		return 0
	}
	return time.Duration(id-1) * c.Stagger
}

func (c *Cluster) placeOf(id sim.ID) Place {
	p := Place{ID: id, Nodes: c.Config.Nodes + c.Config.Spares, Members: sim.FirstNodes(c.Config.Nodes)}
	if c.admissions[id] > 0 {
		p.Members, p.Joins = c.members, true
	}
	return p
}

// Declare fills in what every target of whole programs has. Paths are patterns of its files, actions are the requests
// that an operator can make through the client, and membership says that those include adding and removing a member.
func Declare(t *scenario.Target, paths, actions []string, membership bool) {
	t.Processes, t.Paths = true, paths
	t.Messages, t.MessageTypes = streams.Messages, streams.Types
	if t.Services == nil {
		t.Services = []*workload.Service{workload.LinKV}
	}
	t.Faults = append(t.Faults, faults.Stop, faults.FullDisk, preempt)
	for _, name := range actions {
		t.Faults = append(t.Faults, actionKind(name))
	}
	if membership {
		t.Faults = append(t.Faults, reconfigure)
	}
}
