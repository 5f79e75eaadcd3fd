package report

import (
	"fmt"

	"github.com/quorumsim/quorumsim/internal/text"
	"github.com/quorumsim/quorumsim/scenario"
	"github.com/quorumsim/quorumsim/sim"
)

// Story runs a scenario again and tells how it came to fail, in at most 22 indented lines.
// They belong between the violation's message and the command to replay it. A run that does not fail has none.
func Story(t *scenario.Target, s *scenario.Scenario) ([]string, error) {
	r, err := Record(t, s)
	if err != nil || r.Result.Violation == nil {
		return nil, err
	}
	f := newFocus(r)
	var lines []string
	for i := range f.events {
		e := &f.events[i]
		index, hasIndex := f.argument(e, "index")
		if f.isCulprit(e) || e.Kind == sim.FaultEvent || observes(e, sim.Leads, sim.Restarts) || hasIndex && f.indexes[index] && !observes(e, sim.HasState) {
			lines = append(lines, text.Printable(fmt.Sprintf("  %.3fs  %s %s", e.At.Seconds(), e.Node, f.Event(e))))
		}
	}
	return lines[max(0, len(lines)-22):], nil
}
