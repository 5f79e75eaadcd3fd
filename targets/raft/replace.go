package raft

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

// The fault model of a replacement. Erasing a server takes back its votes and its acknowledgements, so Raft survives
// that only if nobody will count them again. A committed removal is not enough: a server that has not heard of it
// still asks the old voters, and empty ones would elect it. So the operator waits until every other server that may
// have a configuration knows the removal to be committed. That includes servers which left earlier.

const cycle = "cycle"

var replace = &faults.Kind{
	Name: "replace", Doc: "erase a node once it has safely left, and start an empty one; cycle also removes it first and adds it again",
	Needs: faults.KeyNode, Takes: faults.KeyAdd | faults.KeyBy | faults.KeyFor, Hows: []string{"erase", cycle}, Weight: 3, Spares: true,
	Draw: drawReplacement, Start: startReplacement, Tell: tellReplacement,
}

func drawReplacement(d *faults.Draw, f *faults.Fault) bool {
	f.For = 0 // An operator who gave up halfway would leave a server behind that blocks every later replacement.
	if d.Rand.OneIn(8) {
		f.Node = faults.Outsider
		return true
	}
	f.How = cycle
	f.By = d.Span(10*sim.Percent, 400*sim.Percent)
	f.Node = sim.Pick(d.Rand, faults.Leader, faults.Leader, faults.Follower, faults.Follower, faults.Leader.And(faults.Follower))
	if d.Rand.OneIn(2) {
		f.Add = faults.Outsider
	}
	return true
}

func tellReplacement(a *faults.Action) string {
	old, standIns := faults.SetOf(a.Node), faults.SetOf(a.Add)
	switch {
	case a.Fault.How != cycle:
		return fmt.Sprintf("an operator waits until it is safe to erase %s", old)
	case standIns != 0:
		return fmt.Sprintf("an operator sets out to swap %s for %s, then to erase and add %[1]s again", old, standIns)
	}
	return fmt.Sprintf("an operator sets out to remove, erase and add again %s", old)
}

// A replacement is an operator at work, who looks at the cluster now and then for as long as the fault lasts.
type replacement struct {
	*faults.Action
	old       sim.NodeSet // are erased together, or not at all
	asked     bool        // a leader, to remove them
	erased    bool
	erasedAt  time.Duration
	over      bool
	seen      []*node // at the last look
	lookAgain func()  // look, bound once
}

const looksPerTimeout = 4

func startReplacement(a *faults.Action) (undo func()) {
	r := &replacement{Action: a, old: faults.SetOf(a.Node)}
	r.lookAgain = r.look
	a.IdleUnless(func() bool { return r.asked || r.erased }, "it was never safe to erase the node")
	// A fault can start in the middle of a handler, where no node can be restarted.
	r.After(0, r.lookAgain)
	return func() { r.over = true }
}

func (r *replacement) look() {
	if r.over {
		return
	}
	switch {
	case !r.erased:
		r.retire()
	case r.Now()-r.erasedAt >= r.Fault.By:
		r.addAgain()
	}
	r.After(r.Timeout/looksPerTimeout, r.lookAgain)
}

func (r *replacement) retire() {
	running := r.running()
	if len(running) > 0 && running[0].cluster.mayErase(r.old, running) {
		r.erase(running[0].cluster)
		return
	}
	if r.Fault.How != cycle {
		return
	}
	leader := latestLeader(running)
	if leader != nil && nodes(leader.config.Members())&r.old != 0 {
		r.asked = true
		leader.ask(faults.Change{Remove: r.old, Add: faults.SetOf(r.Add) &^ r.old})
	}
}

func (r *replacement) erase(k *cluster) {
	k.founders &^= r.old
	k.enrolled &^= r.old
	k.erased |= r.old
	k.awaitingStart |= r.old
	r.erased = true
	r.erasedAt = r.Now()
	r.over = r.Fault.How != cycle
	// As after a wipe, a node stays down while another fault keeps it so.
	restart := faults.Named("wipe").Start(r.Action)
	restart()
}

func (r *replacement) addAgain() {
	leader := latestLeader(r.running())
	switch {
	case leader == nil:
	case r.old&^nodes(leader.config.Voters) == 0:
		r.over = true
	default:
		leader.ask(faults.Change{Add: r.old})
	}
}

// running returns the nodes that are up and not in the middle of a sync, whose memory tells the truth.
func (r *replacement) running() []*node {
	running := r.seen[:0]
	for _, env := range r.Nodes() {
		n, ok := env.Node().(*node)
		if ok && env.Settled() {
			running = append(running, n)
		}
	}
	r.seen = running
	return running
}

// mayErase reports whether some servers have left the cluster, and none of the others can count on them again.
func (k *cluster) mayErase(old sim.NodeSet, running []*node) bool {
	others := k.enrolled &^ old
	allEnrolled := old&^k.enrolled == 0
	if !allEnrolled || others == 0 {
		return false
	}
	var lastNamed uint64
	for id := range old.All() {
		lastNamed = max(lastNamed, k.lastNamed[id])
	}
	var informed sim.NodeSet
	for _, n := range running {
		if !others.Has(n.env.ID()) {
			continue
		}
		removed := nodes(n.config.Members())&old == 0
		durable := !n.storage.unsynced // A leader can commit an entry before it has stored its own copy.
		if !removed || !durable || n.server.Status().Commit < max(lastNamed, n.configIndex) {
			return false
		}
		informed |= sim.SetOf(n.env.ID())
	}
	return informed == others
}

// latestLeader goes by what the servers themselves say, as an operator would.
func latestLeader(running []*node) (leader *node) {
	var term uint64
	for _, n := range running {
		if n.leads > term {
			leader, term = n, n.leads
		}
	}
	return leader
}

func (n *node) ask(c faults.Change) { n.env.Call(func() { n.Reconfigure(c) }) }
