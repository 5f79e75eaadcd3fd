package faults

import (
	"strings"

	"github.com/quorumsim/quorumsim/sim"
)

// An operator's actions, which a target offers by listing these kinds and implementing their interfaces.
// They are requests: a node may refuse or ignore one.

// A Change is a change of membership. Its sets are disjoint, and may name nodes to which it makes no difference.
type Change struct {
	Add      sim.NodeSet // become voters
	Remove   sim.NodeSet // leave
	Learners sim.NodeSet // become learners
	Joint    bool        // through a joint configuration; otherwise it concerns one node
}

// A Reconfigurer is a node that can be asked to change the membership. It must not let the last voter go.
type Reconfigurer interface{ Reconfigure(Change) }

// Reconfigure is the kind for targets whose nodes implement [Reconfigurer].
var Reconfigure = &Kind{
	Name: "reconfigure", Doc: "ask a node to add voters or learners, or to remove members",
	Needs: KeyNode, Takes: KeyAdd | KeyRemove | KeyLearners, Hows: []string{"single", "joint"}, Weight: 6, Spares: true,
	Draw: drawChange, Start: startChange, Tell: tellChange,
}

func drawChange(d *Draw, f *Fault) bool {
	f.Node = Leader
	if f.Cued() && !d.Rand.OneIn(4) {
		f.Node = That
	}
	changes := 1
	if d.Rand.OneIn(4) {
		f.How = "joint"
		changes += d.Rand.IntN(3)
	}
	for range changes {
		// Nodes come about as often as they go, so that the cluster keeps its size.
		switch d.Rand.IntN(10) {
		case 0, 1, 2, 3:
			f.Add = f.Add.And(Outsider)
		case 4, 5, 6:
			f.Remove = f.Remove.And(Follower)
		case 7:
			f.Remove = f.Remove.And(sim.Pick(d.Rand, Leader, Leader, Outsider))
		default:
			f.Learners = f.Learners.And(sim.Pick(d.Rand, Outsider, Outsider, Follower))
		}
	}
	return true
}

func startChange(a *Action) func() {
	// Two roles may have come to mean one node. Adding then goes before removing, and that before demoting.
	c := Change{Add: SetOf(a.Add)}
	c.Remove = SetOf(a.Remove) &^ c.Add
	c.Learners = SetOf(a.Learners) &^ c.Add &^ c.Remove
	size := (c.Add | c.Remove | c.Learners).Len()
	if size == 0 {
		a.Idle("there was nobody to add or remove")
		return nil
	}
	c.Joint = a.Fault.How == "joint" || size > 1
	Ask(a, func(node Reconfigurer) { node.Reconfigure(c) })
	return nil
}

func tellChange(a *Action) string {
	var parts []string
	say := func(verb string, envs []*sim.Env) {
		if len(envs) > 0 {
			parts = append(parts, verb+" "+list(envs))
		}
	}
	say("add", a.Add)
	say("remove", a.Remove)
	say("make a learner of", a.Learners)
	if parts == nil {
		parts = []string{"change nothing"}
	}
	return tell("is", "are")(a) + " asked to " + strings.Join(parts, " and ")
}

// A Transferrer is a node that can be asked to hand its leadership to another.
type Transferrer interface{ TransferLeadership(to sim.ID) }

// Transfer is the kind for targets whose nodes implement [Transferrer].
var Transfer = &Kind{
	Name: "transfer", Doc: "ask a node to hand its leadership to another",
	Needs: KeyNode | KeyTo, Weight: 2,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node, f.To = Leader, Follower
		return d.Nodes > 1
	},
	Start: func(a *Action) func() {
		to := a.To[0].ID()
		if to.IsClient() {
			a.Idle("a client cannot lead")
			return nil
		}
		Ask(a, func(node Transferrer) { node.TransferLeadership(to) })
		return nil
	},
	Tell: func(a *Action) string { return tell("is", "are")(a) + " asked to hand over to " + list(a.To[:1]) },
}
