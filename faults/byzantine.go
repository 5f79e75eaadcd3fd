package faults

import (
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/sim"
)

// Byzantine behaviour that needs no knowledge of the protocol.

var byzantineKinds = []*Kind{twin, silent, lag, replay, amnesia, lie}

const sayingKeys = KeyTo | KeyMessage | KeyFor

// drawAudience picks a faulty node, and whom it treats badly: everyone, some nodes, or some clients.
func drawAudience(d *Draw, f *Fault) bool {
	f.Node = d.Some(d.Byzantine)
	honest := sim.FirstNodes(d.Nodes) &^ d.Byzantine
	switch d.Rand.IntN(6) { // In two cases of six it is everyone.
	case 0, 1:
		f.To = Name(honest.Pick(d.Rand))
	case 2:
		f.To = d.Some(honest)
	case 3:
		f.To = d.Some(honest).And(Clients)
	}
	if d.Rand.OneIn(3) {
		f.Message = d.AnyMessage()
	}
	return true
}

// tellSaying returns a Tell that says what one node does to its messages, or several to theirs.
func tellSaying(one, several string) func(*Action) string {
	return func(a *Action) string {
		words, _ := a.messages(agree(a.Node, "its ", "their "))
		return tell(one, several)(a) + " " + words
	}
}

var silent = &Kind{
	Name: "silent", Doc: "say nothing, to everyone or to some nodes or clients",
	Needs: KeyNode, Takes: sayingKeys, Weight: 3, Byzantine: true, Untimely: true,
	Draw: drawAudience, Start: startRule(links.Drop), Tell: tellSaying("withholds", "withhold"),
}

var lag = &Kind{
	Name: "lag", Doc: "send messages late by some time; seeds draw up to just under a time-out",
	Needs: KeyNode | KeyBy, Takes: sayingKeys, Weight: 1, Byzantine: true, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = sim.Pick(d.Rand, d.Span(10*sim.Percent, 90*sim.Percent), d.Span(80*sim.Percent, 98*sim.Percent))
		return drawAudience(d, f)
	},
	Start: startRule(links.Delay),
	Tell: func(a *Action) string {
		return tellSaying("sends", "send")(a) + " " + sim.FormatDuration(a.Fault.By) + " late"
	},
}

var replay = &Kind{
	Name: "replay", Doc: "send, along with its messages, old ones that a faulty node has sent or received",
	Needs: KeyNode, Takes: sayingKeys, Weight: 1, Byzantine: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Chance = sim.Pick[sim.Ratio](d.Rand, 10, 50) * sim.Percent
		return drawAudience(d, f)
	},
	Start: func(a *Action) func() {
		return a.tellLie(&Lie{Name: "replayed", Tell: func(l *Liar, _ any) any {
			if len(l.Seen) > 0 {
				l.Also(a.stage().Sim.Messages().Copy(sim.Pick(l.Rand, l.Seen...)))
			}
			return nil
		}})
	},
	Tell: tellSaying("replays old messages along with", "replay old messages along with"),
}

var amnesia = &Kind{
	Name: "amnesia", Doc: "restart with an empty disk, having forgotten all that it said",
	Needs: KeyNode, Takes: KeyFor, Weight: 1, Byzantine: true, Kills: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.Node = Name(d.Byzantine.Pick(d.Rand))
		f.For = d.Span(sim.Percent, 50*sim.Percent)
		return true
	},
	Start: wipe.Start, Tell: tell("forgets everything", "forget everything"),
}
