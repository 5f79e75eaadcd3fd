package oracle

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

func (r *run) epoch(epoch uint64) string {
	return r.target.Words.OrDefault().Epoch + " " + sim.FormatEpoch(epoch)
}

func (h *hearing) readObservation(w *words, e *event) bool {
	if !w.take(h.wording.Observation(&e.Event)) {
		return false
	}
	switch e.Observation.Kind {
	case trace.Leads:
		w.mention(e)
		return readLog(w, e) && (!w.goesOn(", backed by ") || h.readBackers(w, e))
	case trace.Commits:
		return (!w.goesOn(" (") || h.readEntry(w, e)) && readLog(w, e)
	case trace.Crashes:
		return e.fault == nil // Otherwise the line of its fault tells it.
	case trace.Restarts:
		return e.Erased == h.wasErased(e) && (!w.goesOn(" [") || readChanges(w, e))
	}
	return true
}

// wasErased reports whether a node's disk has been erased since it last ran. The story takes the kernel's word for that;
// the oracle goes by the faults that do it: a wipe, and Raft's replacement, whose new node says so as it starts.
func (r *run) wasErased(restart *event) bool {
	for _, e := range r.events[restart.ID:] {
		if e.Node == restart.Node && e.handler != restart.handler {
			break
		}
		if e.Node == restart.Node && e.is(trace.Marks) && e.Type == "replaced" {
			return true
		}
	}
	for _, e := range slices.Backward(r.events[:restart.ID]) {
		if e.Node == restart.Node && e.is(trace.Restarts) {
			break
		}
		if e.Kind == trace.FaultEvent && e.Type == "wipe" && slices.Contains(e.Involved, restart.Node) {
			return true
		}
	}
	return false
}

// readLog reads, if it is there, the log after an event's handler, or the logs before and after.
func readLog(w *words, e *event) bool {
	if !w.goesOn(" [log ") {
		return true
	}
	w.attempt(func() bool { return w.takeLog(e.handler.before) && w.goesOn(" → ") })
	return w.cut && w.done() || w.takeLog(e.handler.after) && w.take("]")
}

// isBacking reports whether a mark is a vote for a leader, or a call for its view. The story has to guess what those are
// named; the oracle knows it for the targets that have them.
func (r *run) isBacking(mark, leads *event) bool {
	args, epoch, leader := mark.Observation.Args, leads.Observation.Args[0], trace.IdentityOf(leads.Node)
	switch mark.Type {
	case "votes":
		asked := r.received(mark)
		otherTwin := asked != nil && asked.Peer != leads.Node && trace.IdentityOf(asked.Peer) == leader
		return args[0] == uint64(leader) && args[1] == epoch && !otherTwin
	case "view change":
		return args[0] == epoch
	}
	return false
}

func (h *hearing) readBackers(w *words, leads *event) bool {
	marks := h.all(func(e *event) bool {
		return e.ID < leads.ID && e.Node != leads.Node && e.is(trace.Marks) && h.isBacking(e, leads)
	})
	var backers []string
	for _, mark := range marks {
		backers = append(backers, mark.Node)
	}
	_, ok := w.takeNames(backers, func(name string) bool {
		return slices.ContainsFunc(marks, func(mark *event) bool {
			return mark.Node == name && w.attempt(func() bool { return readLog(w, mark) })
		})
	})
	return ok
}

// readEntry reads requests that some node applies at an index while it holds the same entry there.
func (h *hearing) readEntry(w *words, commit *event) bool {
	index := commit.Observation.Args[0]
	holds := map[string]*event{}
	var requests []string
	for _, e := range h.all(func(e *event) bool {
		return (e.is(trace.Commits) || e.is(trace.Applies)) && e.Observation.Args[0] == index
	}) {
		held := holds[e.Node]
		if e.is(trace.Commits) {
			holds[e.Node] = e
		} else if held != nil && held.life == e.life && held.Observation.Args == commit.Observation.Args {
			requests = append(requests, fmt.Sprintf("%s#%d", e.Observation.Peer, e.Observation.Args[1]))
		}
	}
	_, ok := w.takeSome(requests)
	return ok && w.take(")")
}

// readChanges reads fields as they are after a restart, and as they were at the crash if that is known.
func readChanges(w *words, restart *event) bool {
	change := func(now sim.Field) bool {
		was, known := field(restart.crashed.after, now.Name)
		return w.attempt(func() bool {
			return w.take(now.Name, " ") && (!known || was != now.Value && w.takeValue(was) && w.take(" → ")) && w.takeValue(now.Value)
		})
	}
	for slices.ContainsFunc(restart.handler.after, change) {
		if w.take("]") {
			return true
		}
		if !w.take("; ") {
			return false
		}
	}
	return false
}

func (h *hearing) readEpochGoingBack(w *words, e *event) bool {
	if !e.is(trace.Enters) || e.earlier == nil || *e.earlier <= *e.epoch {
		return false
	}
	if e.forgot {
		return w.take("enters ", h.epoch(*e.epoch), ", though it was in ", h.epoch(*e.earlier), " before it crashed")
	}
	return w.take("goes back from ", h.epoch(*e.earlier), " to ", sim.FormatEpoch(*e.epoch))
}
