package oracle

import (
	"fmt"
	"maps"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

func (e *event) isLie() bool {
	return e.Kind == trace.SentEvent && e.Fate&trace.Altered != 0 && e.Fate&(trace.Dropped|trace.Cut|trace.Duplicated) == 0
}

// alike returns the times that a node sends what it does in an event, in the same step.
func (r *run) alike(sent *event) (sends []*event) {
	first := sent.ID
	for first > 1 && r.events[first-1].Step == sent.Step {
		first--
	}
	for _, e := range r.events[first:] {
		if e.Step != sent.Step {
			break
		}
		if e.Kind == trace.SentEvent && e.Node == sent.Node && e.Type == sent.Type && e.Text == sent.Text {
			sends = append(sends, e)
		}
	}
	return sends
}

func peers(sends []*event) (names []string) {
	for _, e := range sends {
		names = append(names, e.Peer)
	}
	return names
}

func (h *hearing) readSend(w *words, e *event) bool {
	if !w.take("sends ", e.Type, " to ") {
		return false
	}
	carried := slices.DeleteFunc(h.alike(e), func(e *event) bool { return e.Fate&(trace.Cut|trace.Dropped) != 0 })
	audience, ok := w.takeSome(peers(carried))
	return ok && audience[0] == e.Peer && w.takeText(e.Text)
}

// readLie reads of a lie at the first of its messages in a step. Its audience is all who are told it in that step.
func (h *hearing) readLie(w *words, e *event) bool {
	if !e.isLie() || !w.take("lies to ") {
		return false
	}
	lies := slices.DeleteFunc(h.alike(e), func(other *event) bool { return !other.isLie() || other.Note != e.Note })
	for _, lie := range lies {
		w.mention(lie)
	}
	return lies[0] == e && w.takeAll(peers(lies)) && w.take(" in ", e.Type, " (", e.Note, ")") && w.takeText(e.Text)
}

func (h *hearing) readUndelivered(w *words, e *event) bool {
	if !w.take(e.Type, " from ", e.Node, " to ", e.Peer) {
		return false
	}
	w.mention(e)
	if e.Fate&trace.Dropped != 0 {
		return w.take(" is lost") && w.takeText(e.Text)
	}
	return e.Fate&trace.Delayed != 0 && w.take(" is held up") && w.takeText(e.Text)
}

func (h *hearing) readReceipt(w *words, e *event) bool {
	return w.take("receives ") && h.readArrival(w, e)
}

// readArrival reads of a message as it arrives. What the network or a liar did to it must be said.
func (h *hearing) readArrival(w *words, received *event) bool {
	if !w.take(received.Type, " from ", received.Peer) {
		return false
	}
	sent := h.events[received.Cause]
	w.mention(sent)
	late := "sent at " + h.clock(sent.At)
	var due, said []string
	for fate, remark := range map[trace.Fate]string{trace.Duplicated: "duplicate", trace.Altered: "altered", trace.Delayed: late} {
		if sent.Fate&fate != 0 {
			due = append(due, remark)
		}
	}
	if w.goesOn(" (") {
		remarks := append([]string{late}, due...)
		if slices.ContainsFunc(h.sameType(received), func(e *event) bool { return e.Peer == received.Peer && e.Cause > sent.ID }) {
			remarks = append(remarks, "overtaken")
		}
		var ok bool
		said, ok = w.takeSome(remarks)
		if !ok || !w.take(")") {
			return false
		}
	}
	unsaid := slices.ContainsFunc(due, func(remark string) bool { return !slices.Contains(said, remark) })
	return (!unsaid || sent.Step <= h.skipped || w.cut && w.done()) && w.takeText(received.Text)
}

// sameType returns the earlier arrivals of a type of message at a node.
func (r *run) sameType(received *event) []*event {
	return r.all(func(e *event) bool {
		return e.ID < received.ID && e.Kind == trace.ReceivedEvent && e.Node == received.Node && e.Type == received.Type
	})
}

// readTrigger reads of the message on which an event happened, and of those from whom the node remembers the same.
func (h *hearing) readTrigger(w *words, e *event) bool {
	received := h.received(e)
	if received == nil || !w.take("on ") || !h.readArrival(w, received) {
		return false
	}
	if !w.goesOn("; the same had come from ") {
		return true
	}
	copies := map[string]int{}
	for _, earlier := range h.sameType(received) {
		if earlier.life == received.life && earlier.Text == received.Text {
			copies[earlier.Peer]++
		}
	}
	_, ok := w.takeNames(slices.Collect(maps.Keys(copies)), func(name string) bool {
		for least := 2; least <= copies[name] && h.skipped > 0; least++ {
			if w.take(fmt.Sprintf(" (at least %d times)", least)) {
				return true
			}
		}
		return copies[name] == 1 || w.take(fmt.Sprintf(" (%d times)", copies[name])) || h.skipped > 0
	})
	return ok
}

// readDetail reads the line that goes on from the one about an event.
func (h *hearing) readDetail(w *words, e *event) bool {
	if e.Kind == trace.ReturnEvent || e.Kind == trace.FailEvent {
		reply := h.reply(e)
		return reply != nil && w.take(reply.Node, " answered ") && h.readTrigger(w, reply)
	}
	return w.attempt(func() bool { return h.readPanic(w, e) }) || h.readTrigger(w, e)
}

func (*hearing) readLogLine(w *words, e *event) bool { return w.take("logs: ", e.Text) }
