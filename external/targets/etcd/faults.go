package etcd

import (
	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/sim"
)

// TransferLeadership implements [faults.Transferrer].
func (n *node) TransferLeadership(to sim.ID) {
	n.handle(func() { n.raw.TransferLeader(uint64(to)) })
}

// reconfigure is drawn more often than usual, for much of the library runs only when membership changes.
// More of its changes take the leader's own vote away, the case with the most code of its own.
var reconfigure = func() *faults.Kind {
	kind := *faults.Reconfigure
	kind.Weight *= 2
	kind.Draw = drawReconfigure
	return &kind
}()

func drawReconfigure(d *faults.Draw, f *faults.Fault) bool {
	fits := faults.Reconfigure.Draw(d, f)
	if d.Rand.OneIn(4) {
		takeLeadersVote(d, f)
	}
	return fits
}

// takeLeadersVote makes a change demote or remove the leader, and perhaps remove a follower as well.
func takeLeadersVote(d *faults.Draw, f *faults.Fault) {
	f.Add, f.Learners = "", ""
	f.Remove = sim.Pick(d.Rand, "", faults.Follower)
	if d.Rand.OneIn(3) {
		f.Learners = faults.Leader
	} else {
		f.Remove = f.Remove.And(faults.Leader)
	}
}

func drawVictim(d *faults.Draw, f *faults.Fault) bool {
	f.Node = d.Victim(f)
	return true
}

func tell(what string) func(*faults.Action) string {
	return func(a *faults.Action) string { return string(faults.Names(a.Node)) + what }
}

// ask returns the Start of a kind that makes a call into the library.
func ask(call func(*node)) func(*faults.Action) func() {
	return func(a *faults.Action) func() {
		faults.Ask(a, func(n *node) { n.handle(func() { call(n) }) })
		return nil
	}
}

var campaign = &faults.Kind{
	Name: "campaign", Doc: "ask a node to stand for election now",
	Needs: faults.KeyNode, Weight: 4, Tell: tell(" is asked to stand for election"),
	Draw: func(d *faults.Draw, f *faults.Fault) bool {
		f.Node = d.Victim(f)
		if f.Node == faults.Leader || f.When == "leads" {
			f.Node = faults.Follower
		}
		return true
	},
	Start: ask(func(n *node) { must(n.raw.Campaign()) }),
}

var suspect = &faults.Kind{
	Name: "suspect", Doc: "tell a follower to forget its leader, or a leader that its peers are unreachable",
	Needs: faults.KeyNode, Weight: 1, Draw: drawVictim, Tell: tell(" is told that its peers are unreachable"),
	Start: ask(func(n *node) {
		must(n.raw.ForgetLeader())
		peers := n.machine.members.all() &^ sim.SetOf(n.env.ID())
		for peer := range peers.All() {
			n.raw.ReportUnreachable(uint64(peer))
		}
	}),
}

var stallApply = &faults.Kind{
	Name: "stall-apply", Doc: "stop a node's apply thread, unless storage is sync",
	Needs: faults.KeyNode, Takes: faults.KeyFor, Weight: 4, Draw: drawVictim, Tell: tell(" stops applying entries"),
	Start: func(a *faults.Action) func() {
		return a.WhileUp(func(e *sim.Env) func() {
			n := e.Node().(*node)
			n.applier.stalls++
			return func() {
				n.applier.stalls--
				e.Call(func() { n.schedule(&n.applier) })
			}
		})
	},
}
