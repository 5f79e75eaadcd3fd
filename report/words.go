package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Wording puts events into the words of one target.
type Wording struct {
	checkers.Words
	marks map[string]phrase
	kinds [trace.Kinds]phrase
}

// A phrase is a text whose placeholders take an observation's arguments. It has one more literal than placeholders.
type phrase struct{ literals, placeholders []string }

var placeholder = regexp.MustCompile(`\{(node|nodes|epoch|index|digest|n)\}`)

func parsePhrase(s string) phrase {
	p := phrase{literals: placeholder.Split(s, -1)}
	for _, match := range placeholder.FindAllStringSubmatch(s, -1) {
		p.placeholders = append(p.placeholders, match[1])
	}
	return p
}

// NewWording returns the wording of a target.
func NewWording(t *scenario.Target) *Wording {
	w := &Wording{Words: t.Words.OrDefault(), marks: map[string]phrase{}}
	for _, m := range t.Marks {
		if m.Text != "" {
			w.marks[m.Name] = parsePhrase(m.Text)
		}
	}
	for kind, s := range map[trace.Kind]string{
		trace.Enters:       "enters " + w.Epoch + " {epoch}",
		trace.Leads:        "becomes " + w.Leader + " of " + w.Epoch + " {epoch}",
		trace.StopsLeading: "steps down in " + w.Epoch + " {epoch}",
		trace.Commits:      "commits " + w.Index + " {index} as {digest}",
		trace.Applies:      "at " + w.Index + " {index}",
		trace.Restores:     "restores its state up to " + w.Index + " {index}",
		trace.HasState:     "reaches " + w.Index + " {index} with the state {digest}",
		trace.Reconfigures: "takes the voters to be {nodes}",
		trace.Restarts:     "restarts",
		trace.Crashes:      "crashes",
		trace.Halts:        "stops itself",
		trace.Syncs:        "begins a sync",
		trace.Synced:       "has synced",
	} {
		w.kinds[kind] = parsePhrase(s)
	}
	return w
}

func (w *Wording) phrase(e *trace.Event) (p phrase, declared bool) {
	if e.Observation.Kind != trace.Marks {
		return w.kinds[e.Observation.Kind], true
	}
	p, declared = w.marks[e.Type]
	return p, declared
}

// argument returns the first argument of an observation that its phrase gives a meaning, such as "epoch".
func (w *Wording) argument(e *trace.Event, meaning string) (uint64, bool) {
	p, _ := w.phrase(e)
	for i, name := range p.placeholders {
		if name == meaning && i < len(e.Observation.Args) && e.Kind == trace.ObservedEvent {
			return e.Observation.Args[i], true
		}
	}
	return 0, false
}

// Observation says what a node reported, in words that follow its name.
func (w *Wording) Observation(e *trace.Event) string {
	o := &e.Observation
	p, declared := w.phrase(e)
	if !declared {
		return undeclared(e)
	}
	var b strings.Builder
	for i, literal := range p.literals {
		b.WriteString(literal)
		if i < min(len(p.placeholders), len(o.Args)) {
			b.WriteString(formatArgument(p.placeholders[i], o.Args[i]))
		}
	}
	switch {
	case o.Kind == trace.Applies:
		return "applies " + requestName(o.Peer, o.Args[1]) + " " + b.String()
	case o.Kind == trace.Crashes && o.Args[0] > 0:
		b.WriteString(" and loses " + text.Count(o.Args[0], "unsynced write"))
	case o.Kind == trace.Reconfigures:
		if o.Args[1] != 0 {
			b.WriteString(", jointly with " + sim.NodeSet(o.Args[1]).String())
		}
		if o.Args[2] != 0 {
			b.WriteString(", and the learners " + sim.NodeSet(o.Args[2]).String())
		}
	}
	return b.String()
}

// undeclared words a mark that has no text.
func undeclared(e *trace.Event) string {
	args := e.Observation.Args[:]
	for len(args) > 0 && args[len(args)-1] == 0 {
		args = args[:len(args)-1]
	}
	if len(args) == 0 {
		return fmt.Sprintf("reports %q", e.Type)
	}
	return fmt.Sprintf("reports %q %d", e.Type, args)
}

func formatArgument(meaning string, value uint64) string {
	switch meaning {
	case "node":
		return sim.ID(value).String()
	case "nodes":
		return cmp.Or(sim.NodeSet(value).String(), "nobody")
	case "epoch":
		return sim.FormatEpoch(value)
	case "digest":
		return checkers.ShortDigest(value)
	}
	return strconv.FormatUint(value, 10)
}

func requestName(client sim.ID, seq uint64) string {
	return client.String() + "#" + strconv.FormatUint(seq, 10)
}

var fateNames = []string{"dropped", "cut off", "duplicate", "delayed", "altered"}

// fates names what the network did to a message.
func fates(f trace.Fate) (names []string) {
	for bit, name := range fateNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Event says what happened, in words that follow the node's name if the event has a node.
func (w *Wording) Event(e *trace.Event) string {
	switch e.Kind {
	case trace.SentEvent:
		words := "sends " + e.Type + " to " + e.Peer + ": " + e.Text
		if e.Fate != 0 {
			words += " [" + strings.Join(fates(e.Fate), ", ") + prefixed(": ", e.Note) + "]"
		}
		return words
	case trace.ReceivedEvent:
		return "receives " + e.Type + " from " + e.Peer + ": " + e.Text
	case trace.MissedEvent:
		return "is down, and misses " + e.Type + " from " + e.Peer + ": " + e.Text
	case trace.TimerEvent:
		return "timer " + strconv.Itoa(e.Nth) + " fires"
	case trace.CallEvent:
		return "runs a callback"
	case trace.ObservedEvent:
		return w.Observation(e)
	case trace.StateEvent:
		return describeState(e.State)
	case trace.HealEvent:
		return "no longer: " + e.Text
	case trace.InvokeEvent:
		return "begins " + e.Text
	case trace.ReturnEvent:
		return "completes " + e.Text
	case trace.FailEvent:
		return "fails to " + e.Text
	case trace.AbandonEvent:
		return "gives up on " + e.Text
	case trace.CalmEvent:
		return "the calm phase begins"
	}
	return e.Text
}

func describeState(state []sim.Field) string {
	words := make([]string, len(state))
	for i, f := range state {
		words[i] = f.Name + " " + f.Value
	}
	return strings.Join(words, "; ")
}

// prefixed returns s after a prefix, or nothing if s is empty.
func prefixed(prefix, s string) string { return enclosed(prefix, s, "") }

// enclosed returns s between two texts, or nothing if s is empty.
func enclosed(before, s, after string) string {
	if s == "" {
		return ""
	}
	return before + s + after
}

// agree says one thing of a single name, another of several, and nothing of none.
func agree(names []string, one, several string) string {
	if len(names) > 1 {
		return enumerate(names) + several
	}
	return enclosed("", enumerate(names), one)
}

// enumerate returns "a, b and c".
func enumerate(words []string) string {
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
	return strings.Join(words, "")
}
