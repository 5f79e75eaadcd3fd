package workload

import (
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/arena"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/sim"
)

// Cluster is what a workload needs to know of the system that it drives.
type Cluster struct {
	Nodes   int
	Service *Service
	// NewClient makes the target's own client. If it is nil, the built-in one is used.
	NewClient func(env *sim.Env, timeout time.Duration) Client
	// SendOnce says that the nodes do not recognise a retry, so a write that times out is abandoned.
	SendOnce bool
	// Invoked and Ended are told of each operation.
	Invoked, Ended func(*Call)
}

// A Workload is the clients of one run.
type Workload struct {
	sim     *kernel.Sim
	config  *Config
	cluster Cluster
	drivers []driver
	history []*Call
	stamp   int64
	waiting int // operations in progress
	calm    bool
	calmAt  time.Duration

	calls   []Call // allocated in bulk, as are the entries
	bytes   []byte
	numbers *arena.Arena[int32]
}

// New adds the clients to a simulation. They start when their instances are restarted.
func New(s *kernel.Sim, config *Config, cluster Cluster) *Workload {
	w := &Workload{sim: s, config: config, cluster: cluster, drivers: make([]driver, config.Clients)}
	w.history, w.numbers = make([]*Call, 0, 32), arena.Of[int32](s.Arenas())
	for k := range w.drivers {
		d := &w.drivers[k]
		d.Workload, d.server, d.due = w, sim.ID(k%cluster.Nodes+1), sim.Forever
		d.env, d.wake = s.Add(sim.ClientID(k+1), d.start), d.begin
		d.rand = sim.NewRand(s.Seed(), d.env.Key(), 'w')
		if config.List == nil {
			d.quota = (config.Operations + config.Clients - 1 - k) / config.Clients
		}
	}
	for _, op := range config.List {
		d := &w.drivers[op.Client.Client()-1]
		d.list = append(d.list, op)
	}
	return w
}

// Add lists one more operation, in a workload whose operations are listed.
func (w *Workload) Add(op Op) {
	d := &w.drivers[op.Client.Client()-1]
	d.list = append(d.list, op)
	d.plan()
}

// Prompt makes a client that is between two drawn operations send its next one now, to a node.
// The operation is a read or a write, as asked. It reports false if there is no such client.
func (w *Workload) Prompt(to sim.ID, read bool) bool {
	for k := range w.drivers {
		if d := &w.drivers[k]; d.quota > 0 && d.due != sim.Forever && d.prompt == 0 {
			d.prompt, d.promptRead = to, read
			d.wakeAt(w.sim.Now() + moment)
			return true
		}
	}
	return false
}

// Calm ends the drawing of operations and begins the closing ones. From now on no client gives up.
func (w *Workload) Calm() {
	w.calm, w.calmAt = true, w.sim.Now()
	if w.config.List != nil {
		return
	}
	for k := range w.drivers {
		w.drivers[k].quota, w.drivers[k].due = 0, sim.Forever
	}
	first := &w.drivers[0]
	first.closing = 1 + min(w.config.Keys, closingReads)
	first.plan()
}

// SearchTime returns how long a client may take in the calm phase to come upon a node that works.
// The built-in one may have to time out on every node first, twice over.
func (w *Workload) SearchTime() time.Duration {
	return 2 * time.Duration(w.cluster.Nodes) * w.config.Timeout * crowding(len(w.drivers))
}

// Done reports whether every operation there will be has returned or been abandoned.
func (w *Workload) Done() bool {
	if w.waiting > 0 {
		return false
	}
	for k := range w.drivers {
		if d := &w.drivers[k]; d.quota > 0 || d.closing > 0 || len(d.list) > 0 {
			return false
		}
	}
	return true
}

// History returns the operations so far, in the order in which they began.
func (w *Workload) History() []*Call { return w.history }
