package oracle

import (
	"slices"
	"strings"

	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/engine/links"
	"github.com/quorumsim/quorumsim/internal/engine/trace"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/sim"
)

// The lines that are about the whole run: its setting, where it leaves the fault model, and what is left out.

func (o *Oracle) readSetting(w words) bool {
	s := o.scenario
	if !w.take(text.Count(s.Nodes, "node")) || s.Spares > 0 && !w.take(" and ", text.Count(s.Spares, "spare")) {
		return false
	}
	if s.Byzantine != "" && !w.take("; Byzantine: ", s.Byzantine.Named().String()) {
		return false
	}
	if w.take("; ", s.Network.Loss.String(), " of messages are lost") {
		calms := o.all(func(e *event) bool { return e.Kind == trace.CalmEvent })
		if len(calms) > 0 && !w.take(" until ", o.clock(calms[0].At)) {
			return false
		}
	}
	w.take("; messages take up to ", sim.FormatDuration(s.Network.MaxLatency()))
	w.take("; a sync takes up to ", sim.FormatDuration(s.Disk.Sync.Max))
	if w.goesOn("; ") {
		var options []string
		for name, value := range s.Options {
			options = append(options, name+"="+value)
		}
		w.takeSome(options)
	}
	return w.done()
}

// outsideTheModel returns words for the Byzantine nodes and the faults that the target does not claim to survive.
func (o *Oracle) outsideTheModel() (causes []string) {
	s := o.scenario
	system, _ := o.target.Prepare(s) // It has run.
	if count := s.Byzantine.Named().Len(); count > system.Byzantine {
		causes = append(causes, text.Count(count, "Byzantine node")+"; it tolerates ")
	}
	for _, f := range s.Faults {
		cause := "the fault " + f.Do + ";"
		if (o.target.Kind(f.Do).OnRequest || slices.Contains(system.Excludes, f.Do)) && !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	return causes
}

func tellsOfEach(line string, causes []string) bool {
	list, found := strings.CutPrefix(line, "  outside the fault model: ")
	return found && slices.EqualFunc(strings.Split(list, ". Also "), causes, strings.HasPrefix)
}

// toldToTheLastCulprit has the checks whose stories end with what breaks them, though the trace may go on.
var toldToTheLastCulprit = []string{
	checkers.ElectionSafety, checkers.EpochOrder, checkers.Agreement, checkers.StateAgreement,
	checkers.AtMostOnce, checkers.Validity, checkers.ApplyOrder,
}

func endsWithCulprit(v *checkers.Violation) bool {
	return v.OfHistory && len(v.Operations) > 0 || slices.Contains(toldToTheLastCulprit, v.Check)
}

// tellsTheBreach reports whether a story that should end with what breaks the promise does.
func (h *hearing) tellsTheBreach() bool {
	v, last := h.result.Violation, h.events[h.latest]
	switch {
	case !endsWithCulprit(v):
		return true
	case len(v.Steps) > 0:
		return last.Step == slices.Max(v.Steps)
	}
	return len(v.Operations) == 0 || last.isOperation() && slices.Contains(v.Operations, last.Nth)
}

// leftOut returns the last line that a story must have after what it has told.
func (h *hearing) leftOut() string {
	events := h.events[1:]
	if h.result.Violation != nil && endsWithCulprit(h.result.Violation) {
		events = events[:h.latest]
	}
	counts, disturbed := map[string]int{}, h.disturbed()
	for _, e := range events {
		switch {
		case h.mentioned[e.ID] || e.Step <= h.skipped:
		case e.Kind == trace.FaultEvent && !h.aimsAtOneMessage(e.Nth):
			counts["fault"]++
		case e.isLie():
			counts["lie"]++
		case disturbed[e.ID]:
			counts["disturbed message"]++
		case e.Kind == trace.InvokeEvent:
			counts["operation"]++
		case e.is(trace.Leads):
			counts["election"]++
		}
	}
	var parts []string
	for _, noun := range []string{"fault", "lie", "disturbed message", "operation", "election"} {
		if counts[noun] > 0 {
			parts = append(parts, text.Count(counts[noun], noun))
		}
	}
	list := strings.Join(parts, ", ")
	if i := strings.LastIndex(list, ", "); i >= 0 {
		list = list[:i] + " and" + list[i+1:]
	}
	switch {
	case h.skipped > 0 && list != "":
		return "left out: most of the first " + text.Count(h.skipped, "event") + ", and after them " + list
	case h.skipped > 0:
		return "left out: most of the first " + text.Count(h.skipped, "event")
	case list != "":
		return "left out: " + list
	}
	return ""
}

func (r *run) aimsAtOneMessage(index int) bool {
	f := &r.scenario.Faults[index]
	return f.Nth > 0 && f.When == ""
}

// disturbed returns the IDs of the honest messages that were lost, repeated or late by chance, or by a fault that names one.
func (r *run) disturbed() map[int]bool {
	actions := map[links.Incident][]links.Action{}
	for _, i := range inspect.Incidents(r.result) {
		if i.Tag == links.ByChance || r.aimsAtOneMessage(i.Tag) {
			message := links.Incident{From: i.From, To: i.To, Type: i.Type, Nth: i.Nth}
			actions[message] = append(actions[message], i.Action)
		}
	}
	ids := map[int]bool{}
	for _, e := range r.all(func(e *event) bool { return e.Kind == trace.SentEvent && e.Fate&trace.Altered == 0 }) {
		done := actions[links.Incident{From: e.Node, To: e.Peer, Type: e.Type, Nth: e.Nth}]
		lost := e.Fate&trace.Dropped != 0 && slices.Contains(done, links.Drop)
		repeated := e.Fate&trace.Duplicated != 0 && slices.Contains(done, links.Duplicate)
		late := e.Fate&trace.Delayed != 0 && (slices.Contains(done, links.Delay) || slices.Contains(done, links.Hold))
		ids[e.ID] = lost || repeated || late
	}
	return ids
}
