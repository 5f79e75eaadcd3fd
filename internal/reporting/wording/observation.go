package wording

// This file words observations: what nodes report of themselves, and what the kernel reports of them.

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// A Wording puts events into the words of one target.
type Wording struct {
	checkers.Words
	marks map[string]phrase // by name; only those that the target has given a text
	kinds [trace.Kinds]phrase
}

// New returns the wording of a target.
func New(t *scenario.Target) *Wording {
	w := &Wording{Words: t.Words.OrDefault(), marks: map[string]phrase{}}
	for _, m := range t.Marks {
		if m.Text != "" {
			w.marks[m.Name] = parsePhrase(m.Text)
		}
	}
	texts := map[trace.Kind]string{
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
		trace.Writes:       "writes {n} bytes at {n} of",
		trace.Renames:      "renames",
		trace.Disconnects:  "finds that",
		trace.Damaged:      "has",
		trace.Renamed:      "has renamed a file to",
	}
	for kind, words := range texts {
		w.kinds[kind] = parsePhrase(words)
	}
	return w
}

// EpochName returns "term 3", or whatever the target calls an epoch.
func (w *Wording) EpochName(epoch uint64) string { return w.Epoch + " " + sim.FormatEpoch(epoch) }

// phraseOf returns the phrase of an observation. It reports false for a mark that has no text.
func (w *Wording) phraseOf(e *trace.Event) (phrase, bool) {
	if e.Observation.Kind != trace.Marks {
		return w.kinds[e.Observation.Kind], true
	}
	p, declared := w.marks[e.Type]
	return p, declared
}

// Argument returns the first argument of an observation that has a meaning, if any has.
func (w *Wording) Argument(e *trace.Event, meaning Placeholder) (uint64, bool) {
	p, _ := w.phraseOf(e)
	i := slices.Index(p.placeholders, meaning)
	if i < 0 || i >= len(e.Observation.Args) {
		return 0, false
	}
	return e.Observation.Args[i], true
}

// ShownArguments returns an observation's arguments, with zero for those that its words leave out.
func (w *Wording) ShownArguments(e *trace.Event) [3]uint64 {
	args := e.Observation.Args
	p, declared := w.phraseOf(e)
	if declared && len(p.placeholders) < len(args) {
		clear(args[len(p.placeholders):])
	}
	return args
}

// Observation words an observation, to follow the name of its node.
func (w *Wording) Observation(e *trace.Event) string {
	p, declared := w.phraseOf(e)
	if !declared {
		return undeclaredMark(e)
	}
	o := &e.Observation
	words := p.fill(o.Args[:])
	switch {
	case o.Kind == trace.Applies:
		return "applies " + Request(o.Peer, o.Args[1]) + " " + words
	case o.Kind == trace.Crashes && e.Text != "":
		return words + "; " + e.Text
	case o.Kind == trace.Syncs && e.Text != "":
		return words + " of " + e.Text
	case e.Text != "":
		return words + " " + e.Text
	case o.Kind == trace.Crashes && o.Args[0] > 0:
		return words + " and loses " + text.Count(o.Args[0], "unsynced write")
	case o.Kind == trace.Restarts && e.Erased:
		return words + " with its disk erased"
	case o.Kind == trace.Reconfigures:
		outgoing, learners := sim.NodeSet(o.Args[1]), sim.NodeSet(o.Args[2])
		return words + Prefixed(", jointly with ", outgoing.String()) + Prefixed(", and the learners ", learners.String())
	}
	return words
}

func undeclaredMark(e *trace.Event) string {
	args := e.Observation.Args[:]
	for len(args) > 0 && args[len(args)-1] == 0 {
		args = args[:len(args)-1]
	}
	if len(args) == 0 {
		return fmt.Sprintf("reports %q", e.Type)
	}
	return fmt.Sprintf("reports %q %d", e.Type, args)
}
