package report

// This file says what a run put to the test, so that a pass which tested little does not look like one that tested much.

import (
	"fmt"
	"slices"

	"github.com/quorumsim/quorumsim/internal/base/text"
	"github.com/quorumsim/quorumsim/internal/reporting/wording"
	"github.com/quorumsim/quorumsim/scenario"
)

// Scope says in a few indented lines what a run put to the test: how many operations completed,
// whether liveness was judged or why not, and which faults changed nothing.
func Scope(s *scenario.Scenario, r *scenario.Result) []string {
	liveness := "liveness was judged"
	if r.Unjudged != "" {
		liveness = "liveness was not judged: " + r.Unjudged
	}
	completed := fmt.Sprintf("%s of %s completed", text.Number(r.Completed), text.Count(operationsAsked(s, r), "operation"))
	lines := []string{completed, liveness}
	if len(r.Idle) > 0 {
		lines = append(lines, fmt.Sprintf("%s of %s changed nothing:", text.Number(len(r.Idle)), text.Count(len(s.Faults), "fault")))
		lines = append(lines, idleFaults(s, r)...)
	}
	for i, line := range lines {
		lines[i] = "  " + text.Printable(line)
	}
	return lines
}

// operationsAsked counts those that began, and also listed ones whose turn never came.
func operationsAsked(s *scenario.Scenario, r *scenario.Result) int {
	return max(len(r.History), len(s.Workload.List))
}

// mostNamed is how many faults are named with one reason.
const mostNamed = 12

// idleFaults returns a line for each reason, with its faults by their place in the plan, from 1.
func idleFaults(s *scenario.Scenario, r *scenario.Result) (lines []string) {
	var reasons []string
	names := map[string][]string{}
	for _, idle := range r.Idle {
		if !slices.Contains(reasons, idle.Why) {
			reasons = append(reasons, idle.Why)
		}
		names[idle.Why] = append(names[idle.Why], fmt.Sprintf("%d (%s)", idle.Index+1, s.Faults[idle.Index].Do))
	}
	for _, why := range reasons {
		named := names[why]
		noun := "faults"
		if len(named) == 1 {
			noun = "fault"
		}
		if rest := len(named) - mostNamed; rest > 0 {
			named = append(named[:mostNamed], text.Number(rest)+" more")
		}
		lines = append(lines, fmt.Sprintf("  %s %s: %s", noun, wording.List(named), why))
	}
	return lines
}
