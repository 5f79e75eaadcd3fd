package machine

import (
	"slices"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/maelstrom"
	"github.com/quorumsim/quorumsim/sim"
)

// An operator acts through the program of the first client.

// asOperator calls f as a handler of that client.
func asOperator(a *faults.Action, f func(*client) (acted bool), why string) {
	instances := kernel.Of(a.Node[0]).Sim().Instances()
	first := instances[slices.IndexFunc(instances, func(e *kernel.Instance) bool { return e.ID().IsClient() })]
	acted := false
	a.IdleUnless(func() bool { return acted }, why)
	first.Call(func() { acted = f(first.Node().(*client)) })
}

// actionKind returns the kind of fault that is a request of some type. Nothing depends on its reply.
func actionKind(name string) *faults.Kind {
	return &faults.Kind{
		Name: name, Doc: "have the client ask a node to " + name, Needs: faults.KeyNode, Weight: 4,
		Draw: func(d *faults.Draw, f *faults.Fault) bool {
			f.Node = d.Victim(f)
			return true
		},
		Start: func(a *faults.Action) func() {
			asOperator(a, func(c *client) bool {
				for _, node := range a.Node {
					c.request(node.ID(), maelstrom.Body{Type: name}, func(*maelstrom.Body) {})
				}
				return true
			}, "the client had not started")
			return nil
		},
		Tell: func(a *faults.Action) string {
			return "the operator asks " + faults.SetOf(a.Node).String() + " to " + name
		},
	}
}

// membership is what the operator knows of the cluster. It makes one change at a time, and asks until it is told
// that the change is made. Only then does it start a new member, on an empty disk, or stop an old one.
type membership struct {
	members    sim.NodeSet
	admissions map[sim.ID]int // how often each node has been added
	changing   sim.ID         // the node that is being added or removed, or zero
}

func (m *membership) isLeaving(id sim.ID) bool { return m.changing == id || !m.members.Has(id) }

// waitsForJoiner reports whether a node is being added, and the sound members alone are no majority once it is.
func (m *membership) waitsForJoiner(sound sim.NodeSet) bool {
	isAdding := m.changing != 0 && !m.members.Has(m.changing)
	return isAdding && 2*(sound&m.members).Len() <= m.members.Len()+1
}

// reconfigure is [faults.Reconfigure] for one voter at a time.
var reconfigure = &faults.Kind{
	Name: faults.Reconfigure.Name, Doc: "have the client ask a node to add or remove a member, until that is done",
	Needs: faults.KeyNode, Takes: faults.KeyAdd | faults.KeyRemove, Weight: 6, Spares: true,
	Draw: func(d *faults.Draw, f *faults.Fault) bool {
		f.Node = faults.Leader
		if d.Rand.OneIn(2) {
			f.Add = faults.Outsider
		} else {
			f.Remove = sim.Pick(d.Rand, faults.Follower, faults.Follower, faults.Leader)
		}
		return true
	},
	Start: func(a *faults.Action) func() {
		asOperator(a, func(c *client) bool {
			members := c.cluster.members
			possible := faults.SetOf(a.Add) &^ members
			if possible == 0 && members.Len() > 1 {
				possible = faults.SetOf(a.Remove) & members
			}
			return c.beginChange(a.Node[0].ID(), possible.Pick(&a.Rand))
		}, "there was nobody to add or remove, or another change was not done")
		return nil
	},
	Tell: faults.Reconfigure.Tell,
}

// beginChange adds a node if it is no member, and otherwise removes it.
func (c *client) beginChange(ask, node sim.ID) bool {
	cluster := c.cluster
	if node == 0 || cluster.changing != 0 {
		return false
	}
	cluster.changing = node
	// A node that lags may go on with the old members for any time, so progress is due only with a quorum of both.
	for _, e := range c.nodes() {
		e.Members(cluster.members^sim.SetOf(node), cluster.members, 0)
	}
	c.askForChange(ask, node, new(bool))
	return true
}

func (c *client) nodes() []*kernel.Instance {
	return c.node.Sim().Instances()[:c.cluster.Config.Nodes+c.cluster.Config.Spares]
}

func (c *client) askForChange(ask, node sim.ID, done *bool) {
	cluster, request := c.cluster, maelstrom.Body{Type: "add_member", Member: node.String()}
	if cluster.members.Has(node) {
		request.Type = "remove_member"
	}
	c.request(ask, request, func(reply *maelstrom.Body) {
		if reply.Type == request.Type+"_ok" && !*done {
			*done = true
			c.finishChange(node)
		}
	})
	c.node.After(cluster.Timeout, func() {
		if !*done {
			c.askForChange((cluster.members &^ sim.SetOf(node)).Pick(c.node.Rand()), node, done)
		}
	})
}

func (c *client) finishChange(id sim.ID) {
	cluster, node := c.cluster, c.nodes()[id-1]
	cluster.changing = 0
	cluster.members ^= sim.SetOf(id)
	if !cluster.members.Has(id) {
		c.node.Sim().Reach("member removed")
		node.Call(node.Exit)
		return
	}
	c.node.Sim().Reach("member added")
	if cluster.admissions == nil {
		cluster.admissions = map[sim.ID]int{}
	}
	cluster.admissions[id]++
	node.Call(func() { cluster.machineOf(node).launchSoon() })
}
