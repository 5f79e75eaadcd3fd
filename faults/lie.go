package faults

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/kernel"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/stage"
	"github.com/quorumsim/quorumsim/sim"
)

// A Lie is one way in which a Byzantine node can change what it says. Told to some nodes and not others,
// it is equivocation.
type Lie struct {
	Name, Doc string
	// Messages are the types that it applies to; nil is all.
	Messages []string
	// Tell returns what to send in place of a message, or nil to send that as it is. It must not change the
	// message or the node, and may sign only as a faulty node.
	Tell func(l *Liar, message any) any
}

// A Liar is a Byzantine node at the moment when it sends a message.
type Liar struct {
	From, To sim.ID
	Node     sim.Node    // the sender, as the target started it; nil while it is starting
	Faulty   sim.NodeSet // the nodes whose keys it has
	Seen     []any       // the latest messages that any faulty node has sent or received, oldest first
	Rand     *sim.Rand   // for choices about this one message
	// Plot is the same number for every faulty node and message in a run. Choices that are made from it
	// agree with each other, which is how faulty nodes collude.
	Plot uint64

	tracing bool
	note    string
	extra   []any
}

// Also sends one more message to the same receiver.
func (l *Liar) Also(message any) { l.extra = append(l.extra, message) }

// Says words the lie for the trace and the story, such as "digest of request c2#1 instead of c1#1".
func (l *Liar) Says(format string, args ...any) {
	if l.tracing {
		l.note = fmt.Sprintf(format, args...)
	}
}

var lie = &Kind{
	Name: "lie", Doc: "change its messages, in one of the ways that the target supplies (how)",
	Needs: KeyNode, Takes: sayingKeys, Weight: 20, Byzantine: true,
	Draw: func(d *Draw, f *Fault) bool {
		if len(d.Lies) == 0 {
			return false
		}
		drawAudience(d, f)
		told := &d.Lies[d.Rand.IntN(len(d.Lies))]
		f.How, f.Message = told.Name, ""
		if len(told.Messages) > 1 && d.Rand.OneIn(2) {
			f.Message = sim.Pick(d.Rand, told.Messages...)
		}
		if d.Rand.OneIn(2) {
			f.Node = nameAll(d.Byzantine)
		}
		f.Chance = sim.Pick(d.Rand, everyMessage, everyMessage, 50*sim.Percent, 20*sim.Percent)
		return true
	},
	Start: func(a *Action) func() {
		lies := a.stage().Lies
		return a.tellLie(&lies[slices.IndexFunc(lies, func(l Lie) bool { return l.Name == a.Fault.How })])
	},
	Tell: func(a *Action) string { return tellSaying("lies in", "lie in")(a) + ": " + a.Fault.How },
}

// tellLie has the action's nodes tell a lie, in the messages that the fault names.
func (a *Action) tellLie(lie *Lie) (undo func()) {
	t := &telling{stage: a.stage().Stage, lie: lie}
	rule := a.rule(links.Alter)
	rule.Alter = t.alter
	return a.enforce(rule, "the node sent nothing that it could lie about")
}

// A telling is a lie in force.
type telling struct {
	stage   *stage.Stage
	lie     *Lie
	liar    Liar // reused from message to message
	reached bool
}

// alter returns the false messages that go with a packet, and whether they take its place.
func (t *telling) alter(p *kernel.Packet, r *sim.Rand) (lies []links.Lie, replaced bool) {
	world := t.stage.Sim
	if t.lie.Messages != nil && !slices.Contains(t.lie.Messages, world.Text(p.Type)) {
		return nil, false
	}
	t.liar = Liar{
		From: p.From.ID(), To: p.To.ID(), Node: p.From.Node(), Faulty: t.stage.Byzantine, Seen: t.stage.Seen(),
		Rand: r, Plot: sim.Mix(world.Seed(), 'p'), tracing: world.Tracing(),
	}
	// A Byzantine node's panics are excused, but one in a lie is the adapter's mistake.
	p.From.Excuse(false)
	instead := t.lie.Tell(&t.liar, p.Body)
	p.From.Excuse(true)

	note := cmp.Or(t.liar.note, t.lie.Name)
	if instead != nil {
		lies = append(lies, links.Lie{Body: instead, Note: note})
	}
	for _, message := range t.liar.extra {
		lies = append(lies, links.Lie{Body: message, Note: note})
	}
	if lies != nil && !t.reached {
		t.reached = true
		world.Reach("lie " + t.lie.Name)
	}
	return lies, instead != nil
}
