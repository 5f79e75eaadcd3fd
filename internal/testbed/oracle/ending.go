package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/sim"
)

// isLastHandler reports whether an event begins the last handler that its node has begun by the violation.
func (r *run) isLastHandler(e *event) bool {
	steps := r.result.Violation.Steps
	begun := r.all(func(other *event) bool {
		return other.Node == e.Node && (other.isInput() || other.is(trace.Restarts)) && len(steps) > 0 && other.Step <= steps[0]
	})
	return len(begun) > 0 && begun[len(begun)-1] == e
}

func (h *hearing) readLastHandler(w *words, e *event) bool {
	if e.is(trace.Restarts) {
		return !h.wasErased(e) && w.take("restarts from its disk") && h.isLastHandler(e)
	}
	return e.isInput() && w.take("handles a timer or a callback") && h.isLastHandler(e)
}

// frame matches a function in a stack, without its package's path, and the name of its file with the line.
var frame = regexp.MustCompile(`(?m)^(?:.*/)?(.+)\(.*\)\n\t(?:.*/)?(\S+)`)

func (h *hearing) readPanic(w *words, e *event) bool {
	v := h.result.Violation
	if !w.take("and panics in ", v.Site) || !h.nodes[e.Node].panicked || !h.isLastHandler(e) {
		return false
	}
	frames := frame.FindAllStringSubmatch(v.Stack, -1)
	site := slices.IndexFunc(frames, func(f []string) bool { return f[1] == v.Site })
	if site >= 0 && w.take(" (", frames[site][2], ")") && site+1 < len(frames) {
		w.take(", called from ", frames[site+1][1], " (", frames[site+1][2], ")")
	}
	return true
}

// readLastChange reads of a handler after which the log is never seen to differ again, not even after a restart.
func (h *hearing) readLastChange(w *words, e *event) bool {
	if !w.take("last changes its log [log ") || !w.takeLog(e.handler.before) || !w.take(" → ") || !w.takeLog(e.State) || !w.take("]") {
		return false
	}
	was, _ := field(e.handler.before, "log")
	log, _ := field(e.State, "log")
	changes := h.all(func(later *event) bool {
		then, _ := field(later.State, "log")
		return later.ID > e.ID && later.Node == e.Node && later.Kind == trace.StateEvent && then != log
	})
	return was != log && len(changes) == 0
}

// isEnding reports whether words are true of how a node ends the run.
func (h *hearing) isEnding(name, deed string) bool {
	n := h.nodes[name]
	if n == nil {
		return false
	}
	for _, ending := range []func(*words) bool{
		func(w *words) bool { return !n.up && w.take("is down") },
		func(w *words) bool { return n.settled && w.take("ends with ") && readState(w, n.final) },
		func(w *words) bool {
			return n.up && !n.settled && w.take("ends in a handler that it began with ") && readState(w, n.handler.before)
		},
		func(w *words) bool { return n.up && w.take("keeps sending ") && h.readSendingHabit(w, name) },
		func(w *words) bool {
			return n.up && strings.Contains(deed, "again and again") && h.readMarkingHabit(w, name)
		},
	} {
		w := read(deed)
		if ending(&w) && w.done() {
			return true
		}
	}
	return false
}

func readState(w *words, state []sim.Field) bool {
	for i, f := range state {
		if i > 0 && !w.take("; ") || !w.take(f.Name, " ") || !w.takeValue(f.Value) {
			return false
		}
	}
	return true
}

// recent returns by type the events of a node's last life that match, from the latter half of the calm phase.
func (r *run) recent(name string, matches func(*event) bool) map[string][]*event {
	byType := map[string][]*event{}
	for _, e := range r.all(func(e *event) bool { return e.Node == name && e.life == r.nodes[name].life && matches(e) }) {
		if r.isWithinLast(2, e) {
			byType[e.Type] = append(byType[e.Type], e)
		}
	}
	return byType
}

// isWithinLast reports whether an event lies in the last of so many equal parts of the calm phase.
func (r *run) isWithinLast(parts int64, e *event) bool {
	end := r.last().At
	return int64(end-e.At-1)*parts <= int64(max(end-r.result.Calm, 0))
}

// goesOn reports whether some events are several, and the last of them is near the end.
func (r *run) goesOn(events []*event) bool {
	return len(events) > 1 && r.isWithinLast(4, events[len(events)-1])
}

func (h *hearing) readSendingHabit(w *words, name string) bool {
	for typ, sends := range h.recent(name, func(e *event) bool { return e.Kind == trace.SentEvent && e.Fate&trace.Duplicated == 0 }) {
		if !w.take(typ, " to ") {
			continue
		}
		to := func(names ...string) []*event {
			return slices.DeleteFunc(slices.Clone(sends), func(e *event) bool { return !slices.Contains(names, e.Peer) })
		}
		named, ok := w.takeSome(slices.DeleteFunc(distinct(peers(sends)), func(peer string) bool { return !h.goesOn(to(peer)) }))
		if !ok {
			return false
		}
		told := to(named...)
		lately := told[len(told)-1].Text
		return lately == "" || w.take(", lately: ", lately)
	}
	return false
}

func (h *hearing) readMarkingHabit(w *words, name string) bool {
	for _, marks := range h.recent(name, func(e *event) bool { return e.is(trace.Marks) }) {
		if h.goesOn(marks) && w.take(h.wording.Observation(&marks[len(marks)-1].Event), ", and the like again and again") {
			return true
		}
	}
	return false
}
