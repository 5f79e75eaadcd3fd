package report

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
)

// An incident is something that was done to one message.
type incident struct {
	from, to, typ string
	nth           int
	fate          trace.Fate
}

var fateOfAction = map[links.Action]trace.Fate{
	links.Drop: trace.Dropped, links.Duplicate: trace.Duplicated, links.Delay: trace.Delayed, links.Hold: trace.Delayed,
	links.Alter: trace.Altered,
}

// findIncidents notes what chance, and the faults that aim at one message, have done. Other faults have lines of their own.
func (f *focus) findIncidents() {
	for _, i := range inspect.Incidents(f.Result) {
		key := incident{i.From, i.To, i.Type, i.Nth, fateOfAction[i.Action]}
		if f.isAimed(i.Tag) {
			f.aimed[key] = true
		} else if i.Tag == links.ByChance {
			f.chanced[key] = true
		}
	}
}

// befell reports whether any of a message's fates is among some incidents.
func befell(sent *trace.Event, incidents map[incident]bool) bool {
	for _, fate := range [...]trace.Fate{trace.Dropped, trace.Duplicated, trace.Delayed, trace.Altered} {
		if sent.Fate&fate != 0 && incidents[incident{sent.Node, sent.Peer, sent.Type, sent.Nth, fate}] {
			return true
		}
	}
	return false
}

// isLie reports whether an event puts a false message on its way. A copy that the network makes is not another lie.
func isLie(e *trace.Event) bool {
	return e.Kind == trace.SentEvent && e.Fate&^trace.Delayed == trace.Altered
}

// isMishap reports whether an event sends an honest message that is lost, repeated or late, and no fault's line says so.
func (f *focus) isMishap(e *trace.Event) bool {
	return e.Kind == trace.SentEvent && e.Fate != 0 && e.Fate&trace.Altered == 0 && (befell(e, f.aimed) || befell(e, f.chanced))
}

// messageFacts tells of messages that were lost, repeated, late or false.
func (f *focus) messageFacts(observed []*fact) (facts []*fact) {
	effects := map[int]int{} // by the ID of a send, the weight of what it brought about
	carriers := map[int]bool{}
	underWay := map[int]bool{} // the delayed messages that never arrive
	for i := range f.events {
		e := &f.events[i]
		if e.Kind == trace.SentEvent && e.Fate&trace.Delayed != 0 {
			underWay[e.ID] = true
		} else if e.Kind == trace.ReceivedEvent {
			delete(underWay, e.Cause)
		}
	}
	for _, one := range observed {
		if one.details != nil {
			carriers[one.event.Cause] = true
		}
		if sent := f.origin(one.event); sent != nil && !one.closing {
			effects[sent.ID] = max(effects[sent.ID], min(one.weight, central+10))
		}
	}
	told := lies{focus: f, byTelling: map[telling]*lie{}}
	for i := range f.events {
		e, sent := &f.events[i], &f.events[i]
		if e.Kind == trace.ReceivedEvent {
			sent = f.cause(e)
		}
		if sent == nil || sent.Kind != trace.SentEvent || sent.Fate&^trace.Cut == 0 {
			continue
		}
		weight := f.weighMessage(sent, effects[sent.ID])
		switch {
		case e == sent && e.Fate&trace.Dropped != 0:
			facts = append(facts, mishap(e, "is lost", weight))
		case isLie(e):
			told.add(e, weight)
		case underWay[e.ID]:
			facts = append(facts, mishap(e, "is held up", weight))
		case e != sent && sent.Fate&(trace.Duplicated|trace.Delayed) != 0 && !f.isCulprit(e):
			if carriers[e.ID] { // It is told with what it brought about, and here only counts among its repeats.
				weight = 0
			}
			facts = append(facts, f.receipt(e, weight, mishapNoun))
		}
	}
	return append(facts, told.facts()...)
}

// weighMessage makes a message worth as much as what it brought about.
func (f *focus) weighMessage(sent *trace.Event, effect int) int {
	if len(f.Scenario.Faults) <= few && befell(sent, f.aimed) {
		return needed
	}
	if hops, led := f.chain[sent.ID]; led {
		return max(effect, marginal, central-5*hops)
	}
	return max(effect, marginal)
}

func mishap(sent *trace.Event, fate string, weight int) *fact {
	one := newFact(sent, sent.Type+" from "+sent.Node+" to "+sent.Peer+" "+fate+prefixed(": ", sent.Text), weight, mishapNoun)
	one.who, one.accounts = "", []int{sent.ID}
	one.gist = sent.Type + " from " + sent.Node + " to " + sent.Peer + ": " + sent.Text
	return one
}

// receipt tells of a message's arrival.
func (f *focus) receipt(received *trace.Event, weight int, class string) *fact {
	one := newFact(received, "receives "+f.arrival(received), weight, class)
	one.gist = "receives " + received.Type + " from " + received.Peer + ": " + received.Text
	one.accounts = []int{received.Cause}
	return one
}

// A telling is one falsehood in one step. Whoever is told the same later is not among those who are told it now.
type telling struct {
	falsehood
	step int
}

type falsehood struct{ node, typ, note, text string }

// A lie is a telling with its audience.
type lie struct {
	*fact
	audience []string
}

// lies gathers altered messages into tellings.
type lies struct {
	focus      *focus
	all        []*lie
	byTelling  map[telling]*lie
	falsehoods []falsehood // the first two
}

func (ls *lies) add(sent *trace.Event, weight int) {
	key := telling{falsehood{sent.Node, sent.Type, sent.Note, sent.Text}, sent.Step}
	l := ls.byTelling[key]
	if l == nil {
		l = &lie{fact: newFact(sent, "", related, lieNoun+sent.Type)}
		ls.all, ls.byTelling[key] = append(ls.all, l), l
	}
	if len(ls.falsehoods) < 2 && !slices.Contains(ls.falsehoods, key.falsehood) && len(ls.focus.Scenario.Faults) <= few {
		ls.falsehoods = append(ls.falsehoods, key.falsehood)
		l.weight = central
	}
	if !slices.Contains(l.audience, sent.Peer) {
		l.audience = append(l.audience, sent.Peer)
	}
	l.accounts = append(l.accounts, sent.ID)
	l.weight = max(l.weight, weight)
}

func (ls *lies) facts() (facts []*fact) {
	for _, l := range ls.all {
		l.gist = " in " + l.event.Type + " (" + l.event.Note + ")" + prefixed(": ", l.event.Text)
		l.what = "lies to " + strings.Join(l.audience, ", ") + l.gist
		facts = append(facts, l.fact)
	}
	return facts
}
