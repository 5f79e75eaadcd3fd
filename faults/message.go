package faults

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/network"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults on messages. Each acts on those that match its from, to and message while it lasts:
// on all of them, on a share (chance), or on one (nth).

const messageKeys = KeyFrom | KeyTo | KeyMessage | KeyFor

var drop = &Kind{
	Name: "drop", Doc: "lose messages", Takes: messageKeys, Weight: 4,
	Draw: drawMessages, Start: startRule(network.Drop), Tell: tellMessages("lost"),
}

var duplicate = &Kind{
	Name: "duplicate", Doc: "deliver messages twice, the second time later by some time", Takes: messageKeys | KeyBy,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(sim.Percent, 400*sim.Percent)
		return drawMessages(d, f)
	},
	Start: startRule(network.Duplicate), Tell: tellMessages("delivered twice"),
}

var delay = &Kind{
	Name: "delay", Doc: "deliver messages later by some time", Needs: KeyBy, Takes: messageKeys, Weight: 3,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(10*sim.Percent, 600*sim.Percent)
		return drawMessages(d, f)
	},
	Start: startRule(network.Delay), Tell: tellMessages("delayed"),
}

var hold = &Kind{
	Name: "hold", Doc: "hold messages back, and release them together when the fault ends", Takes: messageKeys,
	Draw: drawMessages, Start: startRule(network.Hold), Tell: tellMessages("held back"),
}

func drawMessages(d *Draw, f *Fault) bool {
	if d.Rand.OneIn(3) {
		return drawPair(d, f)
	}
	f.Message, f.Chance = d.AnyMessage(), sim.Pick[sim.Ratio](d.Rand, 0, 0, 50)*sim.Percent
	switch d.Rand.IntN(5) {
	case 0:
		f.From = d.Victim(f)
	case 1:
		f.To = d.Victim(f)
	case 2: // to all but one
		spared := sim.ID(1 + d.Rand.IntN(d.Nodes))
		f.To = Name(slices.Collect((sim.FirstNodes(d.Nodes) &^ sim.SetOf(spared)).All())...)
	}
	return true
}

func startRule(action network.Action) func(*Action) func() {
	return func(a *Action) func() { return a.enforce(a.rule(action), "no message matched") }
}

// enforce puts a rule in force, and says why the action is idle if the rule never acts.
func (a *Action) enforce(r *network.Rule, why string) (undo func()) {
	if r.Chance == sim.Never {
		why = "the chance is 0%"
	}
	a.IdleUnless(func() bool { return r.Acted() > 0 }, why)
	return a.Network.Add(r)
}

func (a *Action) rule(action network.Action) *network.Rule {
	f := &a.Fault
	r := &network.Rule{
		From: a.From, To: a.To, Type: a.Sim.Name(f.Message), Chance: f.Chance, Action: action, By: f.By, Tag: a.index,
	}
	if a.kind.Byzantine {
		r.From = a.Node
	}
	if f.When == "" {
		r.Nth = f.Nth
	}
	return r
}

// ChanceOf returns a network's chance of doing to any message what a kind does to some, or nil if it has none.
func ChanceOf(k *Kind, n *network.Config) *sim.Ratio {
	switch k {
	case drop:
		return &n.Loss
	case duplicate:
		return &n.Duplicate
	case delay:
		return &n.Delay
	}
	return nil
}

// ForIncident returns the fault that does to one message what a rule of this fault, or chance, did to it.
func (f Fault) ForIncident(i network.Incident) Fault {
	one := Fault{Do: f.Do, How: f.How, Node: Who(i.From), To: Who(i.To), Message: i.Type, Nth: i.Nth, By: i.By}
	if f.Node == "" {
		one.From, one.Node = one.Node, ""
		one.Do = [...]string{network.Drop: "drop", network.Duplicate: "duplicate", network.Delay: "delay", network.Hold: "hold"}[i.Action]
	}
	if i.Action == network.Hold && f.For != 0 {
		one.For = f.At + min(f.For, sim.Forever-f.At) // It begins at time zero, and ends when f does.
	}
	return one
}

// messages puts in words which messages the action acts on.
func (a *Action) messages() (words string, plural bool) {
	f := &a.Fault
	words, plural = "messages", f.Nth == 0 || f.When != ""
	switch {
	case !plural && f.Message != "":
		words = fmt.Sprintf("%s #%d", f.Message, f.Nth)
	case !plural:
		words = fmt.Sprintf("message #%d", f.Nth)
	case f.Message != "":
		words = f.Message + " messages"
	}
	if f.Chance != 0 {
		words = fmt.Sprintf("%s of %s", f.Chance, words)
	}
	if a.From != nil {
		words += " from " + list(a.From)
	}
	if a.To != nil {
		words += " to " + list(a.To)
	}
	return words, plural
}

func tellMessages(fate string) func(*Action) string {
	return func(a *Action) string {
		words, plural := a.messages()
		verb := " is "
		if plural {
			verb = " are "
		}
		if a.Fault.By > 0 {
			return words + verb + fate + " (" + sim.FormatDuration(a.Fault.By) + " late)"
		}
		return words + verb + fate
	}
}
