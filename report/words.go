package report

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Wording puts events into the words of one target.
type Wording struct {
	checkers.Words
	marks map[string]phrase
	kinds [sim.Kinds]phrase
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
	for kind, s := range map[sim.Kind]string{
		sim.Enters:       "enters " + w.Epoch + " {epoch}",
		sim.Leads:        "becomes " + w.Leader + " of " + w.Epoch + " {epoch}",
		sim.StopsLeading: "steps down in " + w.Epoch + " {epoch}",
		sim.Commits:      "commits " + w.Index + " {index} as {digest}",
		sim.Applies:      "at " + w.Index + " {index}",
		sim.Restores:     "restores its state up to " + w.Index + " {index}",
		sim.HasState:     "reaches " + w.Index + " {index} with the state {digest}",
		sim.Reconfigures: "takes the voters to be {nodes}",
		sim.Restarts:     "restarts",
		sim.Crashes:      "crashes",
		sim.Halts:        "stops itself",
		sim.Syncs:        "begins a sync",
		sim.Synced:       "has synced",
	} {
		w.kinds[kind] = parsePhrase(s)
	}
	return w
}

func (w *Wording) phrase(e *sim.Event) (p phrase, declared bool) {
	if e.Observation.Kind != sim.Marks {
		return w.kinds[e.Observation.Kind], true
	}
	p, declared = w.marks[e.Type]
	return p, declared
}

// argument returns the first argument of an observation that its phrase gives a meaning, such as "epoch".
func (w *Wording) argument(e *sim.Event, meaning string) (uint64, bool) {
	p, _ := w.phrase(e)
	for i, name := range p.placeholders {
		if name == meaning && i < len(e.Observation.Args) && e.Kind == sim.ObservedEvent {
			return e.Observation.Args[i], true
		}
	}
	return 0, false
}

// Observation says what a node reported, in words that follow its name.
func (w *Wording) Observation(e *sim.Event) string {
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
	case o.Kind == sim.Applies:
		return "applies " + requestName(o.Peer, o.Args[1]) + " " + b.String()
	case o.Kind == sim.Crashes && o.Args[0] > 0:
		b.WriteString(" and loses " + text.Count(o.Args[0], "unsynced write"))
	case o.Kind == sim.Reconfigures:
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
func undeclared(e *sim.Event) string {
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
func fates(f sim.Fate) (names []string) {
	for bit, name := range fateNames {
		if f&(1<<bit) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// Event says what happened, in words that follow the node's name if the event has a node.
func (w *Wording) Event(e *sim.Event) string {
	switch e.Kind {
	case sim.SentEvent:
		words := "sends " + e.Type + " to " + e.Peer + ": " + e.Text
		if e.Fate != 0 {
			words += " [" + strings.Join(fates(e.Fate), ", ") + prefixed(": ", e.Note) + "]"
		}
		return words
	case sim.ReceivedEvent:
		return "receives " + e.Type + " from " + e.Peer + ": " + e.Text
	case sim.MissedEvent:
		return "is down, and misses " + e.Type + " from " + e.Peer + ": " + e.Text
	case sim.TimerEvent:
		return "timer " + strconv.Itoa(e.Nth) + " fires"
	case sim.CallEvent:
		return "runs a callback"
	case sim.ObservedEvent:
		return w.Observation(e)
	case sim.StateEvent:
		return describeState(e.State)
	case sim.HealEvent:
		return "no longer: " + e.Text
	case sim.InvokeEvent:
		return "begins " + e.Text
	case sim.ReturnEvent:
		return "completes " + e.Text
	case sim.AbandonEvent:
		return "gives up on " + e.Text
	case sim.CalmEvent:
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
