package generate

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/faults"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

// A plan is drawn alike for all targets, and then adapted to what one of them lacks.

// waitUntilFormed puts the whole plan off for as long as the cluster must be left alone.
func (d *draft) waitUntilFormed() {
	if d.model.FormsIn == 0 {
		return
	}
	d.s.Calm += d.model.FormsIn
	for i := range d.s.Faults {
		if f := &d.s.Faults[i]; !f.Then || f.At != 0 {
			f.At += d.model.FormsIn
		}
	}
}

// onReply is a trigger that every target has. A node that answers a client has just decided or learnt something.
const onReply = "sends Reply"

// avoidUnreported replaces the triggers that would never fire and, if no node says that it leads, the leader by any node.
func (d *draft) avoidUnreported() {
	unreported := d.target.Unreported
	if unreported == nil {
		return
	}
	leaderless := slices.Contains(unreported, trace.Leads.String())
	for i := range d.s.Faults {
		f := &d.s.Faults[i]
		if slices.Contains(unreported, f.When) {
			f.When = onReply
		}
		if leaderless {
			d.replaceLeader(f)
		}
	}
}

func (d *draft) replaceLeader(f *faults.Fault) {
	f.On = ""
	node := string(d.AnyNode())
	standIn := strings.NewReplacer(string(faults.Leader), node, string(faults.Former), node)
	for _, who := range []*faults.Who{&f.Node, &f.Side, &f.From, &f.To, &f.Remove} {
		*who = faults.Who(standIn.Replace(string(*who)))
	}
}
