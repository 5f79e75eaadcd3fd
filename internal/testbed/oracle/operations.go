package oracle

import (
	"slices"
	"strconv"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
)

func (e *event) isOperation() bool {
	return slices.Contains([]trace.EventKind{trace.InvokeEvent, trace.ReturnEvent, trace.FailEvent, trace.AbandonEvent}, e.Kind)
}

// operation returns the number of an event's operation among its client's, and its events: the beginning, and the end if it has one.
func (r *run) operation(e *event) (nth string, events []*event) {
	own := r.all(func(other *event) bool {
		return other.Kind == trace.InvokeEvent && other.Node == e.Node && other.Nth <= e.Nth
	})
	return strconv.Itoa(len(own)), r.all(func(other *event) bool {
		return other.Nth == e.Nth && other.isOperation()
	})
}

func (h *hearing) readInvocation(w *words, e *event) bool {
	if !w.take(e.Node, "#") {
		return false
	}
	nth, events := h.operation(e)
	if !w.take(nth, " begins: ", e.Text) {
		return false
	}
	w.mention(e)
	if len(events) == 1 {
		w.take(", and never returns")
	} else if events[1].Kind == trace.AbandonEvent {
		w.take(", and is given up at ", h.clock(events[1].At))
	}
	return true
}

func (h *hearing) readReturn(w *words, e *event) bool {
	if !w.take(e.Node, "#") {
		return false
	}
	nth, events := h.operation(e)
	verb := " returns: "
	if e.Kind == trace.FailEvent {
		verb = " fails: "
	}
	if !w.take(nth, verb, e.Text) {
		return false
	}
	w.mention(events[0])
	reply := h.reply(e)
	if reply != nil && w.take(", answered by ", reply.Node) && reply.epoch != nil {
		w.take(" in ", h.epoch(*reply.epoch))
	}
	w.take(" (begun at ", h.clock(events[0].At), ")")
	return true
}

// reply returns the sending of the message on which an operation returned, or nil.
func (r *run) reply(returned *event) *event {
	received := r.received(returned)
	if received == nil {
		return nil
	}
	return r.events[received.Cause]
}
