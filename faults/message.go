package faults

import (
	"fmt"
	"time"

	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/sim"
)

// Faults on messages. Each acts on those that match its from, to and message while it lasts:
// on all of them, on a share (chance), or on one (nth).

var messageKinds = []*Kind{drop, duplicate, delay, hold}

// everyMessage is the chance of a fault that leaves it out.
const everyMessage sim.Ratio = 0

const messageKeys = KeyFrom | KeyTo | KeyMessage | KeyFor

var drop = &Kind{
	Name: "drop", Doc: "lose messages",
	Takes: messageKeys, Weight: 4, Untimely: true,
	Draw: drawMessages, Start: startRule(links.Drop), Tell: tellMessages("lost"),
}

var duplicate = &Kind{
	Name: "duplicate", Doc: "deliver messages twice, the second time later by some time", Takes: messageKeys | KeyBy,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(sim.Percent, 400*sim.Percent)
		return drawMessages(d, f)
	},
	Start: startRule(links.Duplicate), Tell: tellMessages("delivered twice"),
	Slows: func(*Fault) time.Duration { return 0 },
}

var delay = &Kind{
	Name: "delay", Doc: "deliver messages later by some time",
	Needs: KeyBy, Takes: messageKeys, Weight: 3, Untimely: true,
	Draw: func(d *Draw, f *Fault) bool {
		f.By = d.Span(10*sim.Percent, 600*sim.Percent)
		return drawMessages(d, f)
	},
	Start: startRule(links.Delay), Tell: tellMessages("delayed"),
	Slows: slowsBy,
}

func slowsBy(f *Fault) time.Duration { return f.By }

var hold = &Kind{
	Name: "hold", Doc: "hold messages back, and release them together when the fault ends",
	Takes: messageKeys, Untimely: true,
	Draw: drawMessages, Start: startRule(links.Hold), Tell: tellMessages("held back"),
}

// drawMessages picks the messages to act on: all those on some links, or else those of one type.
func drawMessages(d *Draw, f *Fault) bool {
	if d.Rand.OneIn(3) {
		return drawPair(d, f)
	}
	f.Message = d.AnyMessage()
	f.Chance = sim.Pick(d.Rand, everyMessage, everyMessage, 50*sim.Percent)
	switch d.Rand.IntN(5) { // In two cases of five it is on every link.
	case 0:
		f.From = d.Victim(f)
	case 1:
		f.To = d.Victim(f)
	case 2: // To all but one, which then runs ahead of the others.
		spared := sim.ID(1 + d.Rand.IntN(d.Nodes))
		f.To = nameAll(sim.FirstNodes(d.Nodes) &^ sim.SetOf(spared))
	}
	return true
}

func startRule(action links.Action) func(*Action) func() {
	return func(a *Action) func() { return a.enforce(a.rule(action), "no message matched") }
}

// enforce puts a rule in force, and says why the action is idle if the rule never acts.
func (a *Action) enforce(r *links.Rule, why string) (undo func()) {
	if r.Chance == sim.Never {
		why = "the chance is 0%"
	}
	heard := anyRuns(a.To)
	a.IdleUnless(func() bool { return r.Acted() > 0 && (r.Action != links.Drop || heard()) }, why)
	return a.stage().Network.Add(r)
}

// rule returns the rule that does something to the messages that the fault names.
func (a *Action) rule(action links.Action) *links.Rule {
	f := &a.Fault
	r := &links.Rule{
		From: a.From, To: a.To, Type: a.stage().Sim.Name(f.Message), Chance: f.Chance, Action: action, By: f.By, Tag: a.stage().Index,
	}
	if a.Node != nil { // A Byzantine node does this to what it sends.
		r.From = a.Node
	}
	if f.When == "" {
		r.Nth = f.Nth
	}
	return r
}

// messages puts in words which messages the action acts on. Whose is "its " or "their ", or empty for anyone's.
func (a *Action) messages(whose string) (words string, plural bool) {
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
	words = whose + words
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
		words, plural := a.messages("")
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
