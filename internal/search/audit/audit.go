package audit

import (
	"github.com/quorumsim/quorumsim/checkers"
	"github.com/quorumsim/quorumsim/internal/inspect"
	"github.com/quorumsim/quorumsim/scenario"
)

// A campaign runs every failing seed again, and some passing ones. Watching their messages too costs as much as
// dozens of runs, so it does that for fewer; whoever reports a failure calls [Run] on it.
const (
	repeatOneIn = 128
	watchOneIn  = 1024
	// The messages of a longer run are not watched: that would take seconds.
	mostWatchedEvents = 20_000
)

// Sample is [Run] for a campaign, which can afford to audit only some runs. The seed decides which, so that campaigns agree.
func Sample(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	switch {
	case s.Seed%watchOneIn == 1:
		return Run(t, s, first)
	case s.Seed%repeatOneIn == 1 || first.Verdict == scenario.Fail:
		return repeat(t, s, first)
	}
	return first
}

// Run runs a scenario again, and watches its messages. It returns the first result if the runs are the same and
// every message arrives as it was sent. Otherwise it returns a failure of determinism, with the first event that
// differs and the likely cause.
func Run(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	if first.Events > mostWatchedEvents && s.Recorded.Check != checkers.Determinism {
		return repeat(t, s, first)
	}
	var sentBefore uint64
	for i := range watchedRuns(s, first) {
		var watch messageWatch
		again, err := inspect.Run(withFullMessages(t), s, inspect.Hooks{Trace: watch.see})
		if watch.changed != nil {
			return asFailure(first, watch.changed)
		}
		sentOthers := i > 0 && watch.sent != sentBefore
		if err != nil || again.Record() != first.Record() || sentOthers {
			return asFailure(first, diagnose(t, s, first, again))
		}
		sentBefore = watch.sent
	}
	return first
}

// watchedRuns returns how many more runs an audit makes.
func watchedRuns(s *scenario.Scenario, first *scenario.Result) int {
	switch {
	case s.Recorded.Check == checkers.Determinism:
		return 2 * tracedRuns // It is known to differ, though perhaps seldom.
	case first.Verdict == scenario.Fail:
		return 1 // A failure only has to come again.
	}
	// A pass may hide a difference, such as the order of two sends, that changes no fingerprint in this run
	// but would in another. Only watched runs show that, so it takes two to compare.
	return 2
}

// repeat is the cheap audit: one more run, compared by its outcome and fingerprint.
func repeat(t *scenario.Target, s *scenario.Scenario, first *scenario.Result) *scenario.Result {
	again, err := scenario.Run(t, s, scenario.Probes{})
	if err != nil || again.Record() != first.Record() {
		return asFailure(first, diagnose(t, s, first, again))
	}
	return first
}

func asFailure(first *scenario.Result, v *checkers.Violation) *scenario.Result {
	v.Check = checkers.Determinism
	failed := *first
	failed.Verdict = scenario.Fail
	failed.Violation = v
	return &failed
}
