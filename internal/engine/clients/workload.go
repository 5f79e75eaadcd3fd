package clients

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
	"github.com/quorumsim/quorumsim/workload"
)

// Cluster is what a workload needs to know of the system that it drives.
type Cluster struct {
	Nodes   int
	Timeout time.Duration // the target's time scale
	Service *workload.Service
	// FormsIn is when drawn operations begin.
	FormsIn time.Duration
	// NewClient makes the target's own client. If it is nil, the built-in one is used.
	NewClient func(env *sim.Env, timeout time.Duration) workload.Client
	// NewRelay, if set, makes what carries the built-in client's requests.
	NewRelay NewRelay
	// SendOnce says that the nodes do not recognise a retry, so a write that times out is given up.
	SendOnce bool
	// Invoked and Ended are told of each operation.
	Invoked, Ended func(*workload.Call)
}

// A Relay is a program at a client's address, through which the built-in client asks the nodes.
type Relay interface {
	sim.Node
	// Ask reports whether the program was still busy with an earlier request, and had to start afresh.
	Ask(to sim.ID, r *workload.Request) (restarted bool)
}

// NewRelay makes a relay. It must give the client its timer 0, and each reply as a [wire.Reply].
type NewRelay func(env *sim.Env, client sim.Node) Relay

// A Workload is the clients of one run.
type Workload struct {
	sim     *kernel.Sim
	config  *workload.Config
	cluster Cluster
	drivers []driver
	history history
	waiting int // operations in progress
	calm    bool
	calmAt  time.Duration
	slowest time.Duration // the longest time-out that a client has come to by being restarted
}

// New adds the clients to a simulation. They start when their instances are restarted.
func New(s *kernel.Sim, config *workload.Config, cluster Cluster) *Workload {
	w := &Workload{
		sim:     s,
		config:  config,
		cluster: cluster,
		drivers: make([]driver, config.Clients),
		history: newHistory(cluster.Service),
	}
	for k := range w.drivers {
		w.drivers[k].join(w, k)
	}
	for _, op := range config.List {
		d := w.driverOf(op.Client)
		d.list = append(d.list, op)
	}
	return w
}

func (w *Workload) driverOf(client sim.ID) *driver { return &w.drivers[client.Client()-1] }

// Add lists one more operation, in a workload whose operations are listed.
func (w *Workload) Add(op workload.Op) {
	d := w.driverOf(op.Client)
	d.list = append(d.list, op)
	d.plan()
}

// Prompt makes a client that is between two drawn operations send its next one now, to a node.
// The operation is a read or a write, as asked. It reports false if there is no such client.
func (w *Workload) Prompt(to sim.ID, read bool) bool {
	for k := range w.drivers {
		d := &w.drivers[k]
		if d.quota > 0 && d.due != sim.Forever && d.prompt.to == 0 {
			d.prompt = prompt{to: to, read: read}
			d.wakeAt(w.sim.Now() + moment)
			return true
		}
	}
	return false
}

// Duplicated is told of each message that the network will deliver more than once.
func (w *Workload) Duplicated(message any) {
	request, ok := message.(*workload.Request)
	if !ok || !request.Client.IsClient() || request.Client.Client() > len(w.drivers) {
		return
	}
	if c, builtIn := w.driverOf(request.Client).client.(*retrier); builtIn {
		c.duplicated(request)
	}
}

// Done reports whether every operation that there will be has ended.
func (w *Workload) Done() bool {
	if w.waiting > 0 {
		return false
	}
	for k := range w.drivers {
		d := &w.drivers[k]
		if d.quota > 0 || d.closing > 0 || len(d.list) > 0 || len(d.owed) > 0 {
			return false
		}
	}
	return true
}

// History returns the operations so far, in the order in which they began.
func (w *Workload) History() []*workload.Call { return w.history.calls }
