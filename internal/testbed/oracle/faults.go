package oracle

import (
	"regexp"
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/internal/reporting/recording"
	"github.com/quorumsim/quorumsim/sim"
)

var crashing = regexp.MustCompile(`((?:n\d+[ab]?(?:, )?)+) crash`)

func (h *hearing) readFault(w *words, e *event) bool {
	if !w.take(e.Text) || !crashesJustThoseUp(e) || !h.readRemark(w, e) {
		return false
	}
	w.mention(e)
	var lost uint64
	for _, crash := range e.crashes {
		lost += crash.Observation.Args[0]
	}
	if lost > 0 && !w.take(", losing ", text.Count(lost, "unsynced write")) {
		return false
	}
	switch {
	case e.heal == nil:
		return e.Takes != sim.Forever || w.take(", for good")
	case !w.take(", until ", h.clock(e.heal.At)):
		return h.result.Events > recording.Window // The end may lie beyond what the story has seen.
	}
	staying := h.stayDown(e)
	return staying == nil || w.take(", but ") && w.takeAll(staying) && w.take(number(len(staying), " stays down", " stay down"))
}

// readRemark reads what must be added to the words of a fault: that they came to nothing, or are about a node that is down.
func (h *hearing) readRemark(w *words, e *event) bool {
	down := slices.DeleteFunc(distinct(e.Involved), func(name string) bool { return h.lasts(e) || !h.downAfter(name, e.ID) })
	readDown := func() bool { return w.takeAll(down) && w.take(number(len(down), " is down)", " are down)")) }
	if h.isIdle(e) && w.take(" (to no effect") {
		return len(down) == 0 && w.take(")") || w.take("; ") && readDown()
	}
	if h.isIdle(e) && h.result.Events <= recording.Window { // Of a longer run the story may not know.
		return false
	}
	return len(down) == 0 || w.take(" (") && readDown()
}

// isIdle reports whether a fault that says what somebody does has made nobody do anything.
func (r *run) isIdle(fault *event) bool {
	switch {
	case slices.Contains([]string{"lie", "replay", "silent", "lag"}, fault.Type):
		return !slices.ContainsFunc(inspect.Incidents(r.result), func(i links.Incident) bool {
			return i.Tag == fault.Nth && i.At >= fault.At && (fault.heal == nil || i.At <= fault.heal.At)
		}) || r.isIdleInPlan(fault)
	case r.lasts(fault):
		return false
	}
	return r.isIdleInPlan(fault) && len(r.all(func(e *event) bool { return e.Cause == fault.ID && e.isInput() })) == 0
}

func (r *run) isIdleInPlan(fault *event) bool {
	earlier := r.all(func(e *event) bool { return e.Kind == trace.FaultEvent && e.ID < fault.ID })
	return !inspect.Firings(r.result)[len(earlier)].Changed
}

func (r *run) lasts(fault *event) bool { return r.target.Kind(fault.Type).Lasts() }

// crashesJustThoseUp reports whether the nodes that a fault says to crash, if any, are those of its own that are up.
func crashesJustThoseUp(fault *event) bool {
	match := crashing.FindStringSubmatch(fault.Text)
	if match == nil {
		return true
	}
	said := strings.Split(match[1], ", ")
	var meant []string
	for _, name := range fault.Involved {
		if slices.Contains(said, name) || slices.Contains(said, trace.IdentityOf(name).String()) {
			meant = append(meant, name)
		}
	}
	return slices.Equal(distinct(meant), distinct(fault.up))
}

// stayDown returns the nodes that a fault has kept down and that are not back at the time of its end.
func (r *run) stayDown(fault *event) (names []string) {
	if !r.target.Kind(fault.Type).Kills {
		return nil
	}
	for _, name := range distinct(fault.Involved) {
		restarts := r.all(func(e *event) bool {
			return e.ID > fault.ID && e.At <= fault.heal.At && e.Node == name && e.is(trace.Restarts)
		})
		started := slices.Contains(fault.up, name) || r.downAfter(name, fault.ID)
		if started && len(restarts) == 0 {
			names = append(names, name)
		}
	}
	return names
}

func (h *hearing) readCalm(w *words, _ *event) bool {
	if !w.take("the calm phase begins: faults end") {
		return false
	}
	lasting := h.all(func(e *event) bool { return e.Kind == trace.FaultEvent && e.heal == nil && h.lasts(e) })
	if len(lasting) > 0 && !w.take(", except for ", text.Count(len(lasting), "permanent one")) {
		return false
	}
	if slices.Contains([]string{checkers.Liveness, checkers.CatchUp, checkers.Stability}, h.result.Check()) {
		w.take(", and progress is due")
	}
	return true
}
